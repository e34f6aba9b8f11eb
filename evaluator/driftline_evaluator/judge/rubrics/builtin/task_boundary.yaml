format: 1
name: task_boundary
kind: binary
about: unclear_boundary
start: neighbours
en:
  question: >-
    The subject names a user's message, and says whether it was counted as the start of a new task or as
    part of the one before. A task serves one goal of the user. Was it counted rightly?
  levels:
    pass: >-
      It was counted as a new task and brings a goal that stands without the earlier one; or it was
      counted as the same task and refines, corrects or continues that goal.
    fail: >-
      It was counted as a new task but serves the earlier goal; or it was counted as the same task but
      brings a goal of its own.
zh:
  question: 评判对象是一条用户消息，并注明它被算作新任务（new task）的开头，还是前一个任务（same task）的一部分。一个任务只服务于用户的一个目标。这样划分对吗？
  levels:
    pass: 算作新任务，且它提出了不依赖前一个目标的新目标；或算作同一任务，且它是在细化、纠正或延续原目标。
    fail: 算作新任务，但它仍服务于原目标；或算作同一任务，但它提出了独立的新目标。
