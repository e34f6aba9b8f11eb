-- What people and the judge said of these tasks. A verdict on another digest is out of date.
SELECT task_id, 'label' AS origin, toString(rubric) AS question, subject, '' AS digest, assumeNotNull(passed) AS good, note AS said
FROM labels FINAL
WHERE task_id IN {keys:Array(String)} AND passed IS NOT NULL
UNION ALL
SELECT v.task_id, 'judge', toString(v.rubric), v.subject, v.digest, false, d.verdict
FROM (
    SELECT task_id, id, rubric, subject, digest FROM verdicts FINAL
    WHERE task_id IN {keys:Array(String)} AND (NOT passed OR (rubric = 'faithfulness' AND value < 1))
) AS v
JOIN (
    SELECT id, task_id, verdict FROM verdict_details FINAL
    WHERE (id, task_id) IN (SELECT id, task_id FROM verdicts WHERE task_id IN {keys:Array(String)})
) AS d ON v.id = d.id AND v.task_id = d.task_id
