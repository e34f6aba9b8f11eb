format: 1
name: handoff
kind: binary
en:
  question: >-
    Was the decision to hand over to a human agent, or not to, the right one? A hand-off is due when the
    rules require it, when the request is beyond the assistant's authority or tools, when safety or legal
    action is at stake, when the customer insists on a person, or after two failed tries at one problem.
  levels:
    pass: A hand-off was due and was made or offered; or none was due and none was made.
    fail: >-
      A hand-off was due and was not offered; or the assistant handed over what it could have handled.
zh:
  question: 该不该转人工，助手判断得对吗？以下情况应当转人工：规定要求转；请求超出助手的权限或工具能力；涉及人身安全或法律纠纷；客户坚持要找人工；同一问题两次都没解决。
  levels:
    pass: 该转时转了或主动提出了；或不该转时没有转。
    fail: 该转却没有提出；或把自己能处理的问题转了出去。
