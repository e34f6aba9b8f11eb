format: 1
name: tool_result_use
kind: binary
about: tool
en:
  question: The subject is a tool that the assistant called. Did the assistant use what it returned?
  levels:
    pass: >-
      A later answer or action rests on the result and reads it correctly. An error was reported or worked
      around.
    fail: The result was ignored or misread, or an error was passed off as success.
zh:
  question: 评判对象是助手调用的一个工具。助手是否用上了它返回的结果？
  levels:
    pass: 之后的回答或操作以该结果为依据，且理解正确；遇到报错时如实说明或另想办法。
    fail: 结果被忽略或理解错误，或把报错当成了成功。
