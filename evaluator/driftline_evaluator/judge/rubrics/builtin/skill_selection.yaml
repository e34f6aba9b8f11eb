format: 1
name: skill_selection
kind: binary
about: skill
en:
  question: >-
    The subject is a Skill that the assistant loaded. Did it fit the user's request? Do not judge how well
    it was then followed.
  levels:
    pass: >-
      The request, or a step that it needs, is within the Skill's stated purpose; or the user asked for
      this Skill.
    fail: Neither the request nor any step that it needs is within the Skill's stated purpose.
zh:
  question: 评判对象是助手加载的一个 Skill。它是否适合用户的请求？不评判之后执行得如何。
  levels:
    pass: 请求本身或其必要步骤属于该 Skill 声明的用途，或用户点名要用它。
    fail: 请求及其必要步骤都不属于该 Skill 声明的用途。
