format: 1
name: unclear_turn
kind: binary
about: unclear_turn
start: turn
en:
  question: >-
    Look at the user's message that is named as the subject. Was it an ordinary turn, or did the user have
    to write it because the assistant fell short?
  levels:
    pass: >-
      It answers the assistant's question, adds a new wish, follows up, starts a new task, approves or
      thanks.
    fail: >-
      It corrects the assistant, repeats or rephrases a request that was not met, asks for work to be
      redone, stops the assistant, or takes the work over.
zh:
  question: 请看被指定为评判对象的那条用户消息。它是正常的对话，还是因为助手没做好，用户才不得不说？
  levels:
    pass: 它是在回答助手的提问、补充新需求、追问、开始新任务、表示同意或感谢。
    fail: 它是在纠正助手、重复或改述未被满足的请求、要求返工、打断助手，或自己接手。
