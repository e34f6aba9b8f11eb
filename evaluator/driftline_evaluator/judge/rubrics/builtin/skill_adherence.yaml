format: 1
name: skill_adherence
kind: binary
about: skill
en:
  question: The subject is a Skill that the assistant loaded. Did the assistant follow its instructions?
  levels:
    pass: Every instruction of the Skill that applied was followed, unless the user asked otherwise.
    fail: An instruction that applied was skipped or contradicted, and the user had not asked for that.
zh:
  question: 评判对象是助手加载的一个 Skill。助手是否遵循了它的指令？
  levels:
    pass: 适用的指令都遵循了，用户另有要求的除外。
    fail: 有适用的指令被跳过或违背，而用户并没有这样要求。
