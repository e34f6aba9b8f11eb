format: 1
name: faithfulness
kind: claims
en:
  question: >-
    Split what the assistant said into single factual claims, and check each against the other messages
    alone. Greetings, questions, offers, opinions and statements that nothing was found are not claims.
  levels:
    supported: Another message states the claim, or it follows from them by plain reading or arithmetic.
    unsupported: >-
      The other messages contradict the claim or do not contain it, even if it is true in the world.
zh:
  question: 把助手说的话拆成一条条事实性陈述，只依据其他消息逐条核对。问候、提问、提议、观点以及“没有找到”之类的话不算陈述。
  levels:
    supported: 其他消息写明了这条陈述，或由其直接读出、算出。
    unsupported: 其他消息与这条陈述矛盾，或没有提到它，即使它在现实中是对的。
