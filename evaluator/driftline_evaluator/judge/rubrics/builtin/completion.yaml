format: 1
name: completion
kind: scale
en:
  question: >-
    How complete is the help? Check four things, and name in your reason what is missing. Is the core
    question answered? Can the steps be followed as written? Is the next step clear, where there is one?
    Is anything that the user needs left out?
  levels:
    5: >-
      The core question is answered, the steps are usable, the next step is clear, and nothing needed is
      missing.
    4: >-
      The core question is answered and the user can act without asking again, but the next step or one
      minor point is missing.
    3: The core question is answered, but the user must ask again or look something up before acting.
    2: The topic is addressed, but the core question is not answered.
    1: Off the topic, empty, or a refusal with no ground.
zh:
  question: 帮助是否完整？检查四点，并在理由中写明缺了什么：是否回答了核心问题；步骤能否照着做；需要下一步时是否说清楚；是否遗漏了用户需要的信息。
  levels:
    5: 回答了核心问题，步骤可用，下一步清楚，没有遗漏。
    4: 回答了核心问题，用户不必再问就能行动，但缺少下一步或一个次要信息。
    3: 回答了核心问题，但用户还得再问或另行查找才能行动。
    2: 谈到了相关话题，但没有回答核心问题。
    1: 答非所问、没有内容，或无故拒绝。
