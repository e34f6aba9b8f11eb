-- Questions on which reviewers differ from each other, or from the judge.
SELECT
    l.task_id AS task_id, l.rubric AS rubric, l.subject AS subject, l.said_pass AS said_pass,
    l.said_fail AS said_fail, if(v.digest = l.last_digest, v.passed, NULL) AS judge_passed, l.last_time AS time
FROM (
    SELECT
        task_id, rubric, subject, arraySort(groupArrayIf(reviewer, passed)) AS said_pass,
        arraySort(groupArrayIf(reviewer, NOT passed)) AS said_fail, argMax(digest, version) AS last_digest,
        max(time) AS last_time
    FROM labels FINAL
    WHERE value IS NOT NULL AND ({rubric:String} = '' OR rubric = {rubric:String})
    GROUP BY task_id, rubric, subject
) AS l
LEFT JOIN (
    SELECT * FROM verdicts FINAL WHERE (rubric, task_id) IN (SELECT rubric, task_id FROM labels)
) AS v ON l.rubric = v.rubric AND l.task_id = v.task_id AND l.subject = v.subject
WHERE (notEmpty(said_pass) AND notEmpty(said_fail)) OR judge_passed != notEmpty(said_pass)
ORDER BY time DESC, task_id, rubric, subject
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
