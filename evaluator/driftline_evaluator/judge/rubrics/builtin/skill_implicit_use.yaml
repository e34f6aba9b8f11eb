format: 1
name: skill_implicit_use
kind: binary
about: implicit_skill
en:
  question: >-
    The subject is a Skill that the assistant did not load in this task. Did the assistant follow its
    instructions all the same?
  levels:
    pass: The work shows steps, commands or a format that are particular to this Skill.
    fail: The work shows nothing of this Skill beyond what any assistant would have done.
zh:
  question: 评判对象是助手在本任务中没有加载的一个 Skill。助手是否仍然按它的指令做了？
  levels:
    pass: 工作中出现了该 Skill 特有的步骤、命令或格式。
    fail: 除了任何助手都会做的事，看不出该 Skill 的痕迹。
