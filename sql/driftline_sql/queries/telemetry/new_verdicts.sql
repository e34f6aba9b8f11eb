SELECT
    concat(task_id, ' ', rubric, ' ', subject) AS place, id, rubric, rubric_version, task_id, session_id, subject,
    judge_model, status, value, passed, cause, confidence, time, version
FROM verdicts
WHERE version BETWEEN {version:UInt64} AND {settled:UInt64} AND (version, place) > ({version:UInt64}, {id:String})
ORDER BY version, place
LIMIT {limit:UInt32}
