-- For each rubric: its verdicts, how they go with the answer's length, and those that a person labelled too.
SELECT
    v.rubric AS rubric, count() AS verdicts, countIf(v.same_family) AS same_family,
    corr(v.value, log1p(v.answer_chars)) AS length_correlation,
    countIf(l.passed IS NOT NULL AND NOT l.random) AS hand_picked,
    groupArrayIf((l.passed, v.passed, l.chance), l.passed IS NOT NULL AND l.random AND l.chance > 0) AS pairs
FROM (
    -- include: metrics/scope_verdicts
) AS v
LEFT JOIN (
    -- include: review/settled_labels
) AS l ON v.rubric = l.rubric AND v.task_id = l.task_id AND v.subject = l.subject
GROUP BY rubric
ORDER BY rubric != 'task_success', verdicts DESC, rubric
