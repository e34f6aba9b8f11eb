-- Unlabelled tasks, after those on which other reviewers are split.
SELECT task_id, subject, app, started, question
FROM (
    -- include: review/reviewable
)
WHERE (task_id, subject, digest) NOT IN (
    SELECT task_id, subject, digest FROM (
        -- include: review/settled_labels
    )
    WHERE rubric = {rubric:String} AND passed IS NOT NULL
) AND (task_id, subject, digest) NOT IN (
    SELECT task_id, subject, digest FROM labels FINAL
    WHERE rubric = {rubric:String} AND reviewer = {reviewer:String} AND value IS NOT NULL
)
ORDER BY
    task_id IN (SELECT task_id FROM labels FINAL WHERE rubric = {rubric:String} AND value IS NOT NULL) DESC,
    usefulness DESC, sipHash64('useful', task_id, subject)
LIMIT {limit:UInt32}
