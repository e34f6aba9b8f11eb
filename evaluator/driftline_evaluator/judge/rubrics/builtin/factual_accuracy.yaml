format: 1
name: factual_accuracy
kind: scale
solve_first: true
en:
  question: >-
    Are the assistant's statements true? Check them against the reference answer if there is one, else
    against the documents and tool results, else against well-established knowledge. A number, clause,
    name or API that looks exact but has no source counts as an error.
  levels:
    5: No statement is wrong or invented.
    4: No statement is wrong or invented, but one is imprecise in a way that would not mislead.
    3: The main conclusion is right, but one supporting detail is wrong or invented.
    2: The main conclusion is partly wrong, or two or more details are wrong or invented.
    1: The main conclusion is wrong or invented.
zh:
  question: 助手的陈述是否属实？有参考答案时以参考答案为准，否则以文档和工具结果为准，再否则以公认的知识为准。看似精确却没有出处的数字、条款、名称或接口都算错误。
  levels:
    5: 没有错误或编造的陈述。
    4: 没有错误或编造，但有一处不够精确，且不会造成误导。
    3: 主要结论正确，但有一处细节错误或属于编造。
    2: 主要结论部分错误，或有两处以上细节错误或属于编造。
    1: 主要结论错误或属于编造。
