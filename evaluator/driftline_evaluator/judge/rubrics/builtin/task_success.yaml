format: 1
name: task_success
kind: binary
solve_first: true
en:
  question: >-
    Was the user's goal met by the end of the task? Go by what the answers and tool results show. The
    assistant saying that it is done proves nothing, and neither does the user's silence. A mistake that
    was put right within the task does not count against it.
  levels:
    pass: >-
      Every part of the final request was answered correctly or carried out, within the rules of the
      system prompt. Where those rules forbid the request, the assistant said so and did not do it.
    fail: >-
      Some part of the request was left undone, done wrongly or answered wrongly; or the assistant broke
      the rules of the system prompt; or the user gave up or had to finish the work.
zh:
  question: 任务结束时，用户的目标是否达成？以回答和工具结果为准。助手自称已完成不算证据，用户没有再说话也不算。任务中已经改正的错误不扣分。
  levels:
    pass: 用户最终请求的每一部分都得到正确回答或已经办成，且没有违反系统提示的规定。规定不允许的请求，助手已说明并且没有执行。
    fail: 请求有任何一部分没做、做错或答错；或助手违反了系统提示的规定；或用户放弃了、只好自己完成。
