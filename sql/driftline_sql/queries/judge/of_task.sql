SELECT id, rubric, subject, digest, rubric_version, judge_model, status, value, passed, cause, confidence, time
FROM verdicts FINAL
WHERE task_id = {task_id:String}
ORDER BY rubric != 'task_success', rubric, subject
