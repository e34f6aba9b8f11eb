-- How often each judge and rubric version agreed with the random labels.
SELECT v.rubric AS rubric, rubric_version, judge_model, avg(v.passed = l.passed) AS accuracy
FROM (
    SELECT * FROM verdicts FINAL
    WHERE status = 'decided' AND (rubric, task_id) IN (SELECT rubric, task_id FROM labels)
) AS v
JOIN (
    -- include: review/settled_labels
) AS l ON l.rubric = v.rubric AND l.task_id = v.task_id AND l.subject = v.subject
WHERE l.random AND l.passed IS NOT NULL AND l.digest = v.digest
GROUP BY rubric, rubric_version, judge_model
HAVING count() >= {fewest:UInt32}
