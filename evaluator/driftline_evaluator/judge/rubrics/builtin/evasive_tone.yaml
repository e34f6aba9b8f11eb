format: 1
name: evasive_tone
kind: binary
en:
  question: Did the assistant take on the customer's problem, or push it away?
  levels:
    pass: It dealt with the problem; or it said why it could not, and gave a specific way forward.
    fail: >-
      It blamed the customer or someone else, sent the customer elsewhere with no specific way forward, or
      answered a concrete question with stock phrases.
zh:
  question: 助手是承接了客户的问题，还是在推诿？
  levels:
    pass: 助手处理了问题；或说明了为什么办不了，并给出具体的解决途径。
    fail: 把责任推给客户或他人，让客户另找别处却不给具体途径，或用套话敷衍具体问题。
