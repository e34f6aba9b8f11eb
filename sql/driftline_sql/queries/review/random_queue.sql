-- A task that has only a hand-picked label still comes up: leaving it out would bias the draw.
SELECT task_id, subject, app, started, question
FROM (
    -- include: review/reviewable
)
WHERE (task_id, subject, digest) NOT IN (
    SELECT task_id, subject, digest FROM labels FINAL
    WHERE rubric = {rubric:String} AND random AND value IS NOT NULL
)
ORDER BY sipHash64('review', task_id, subject)
LIMIT {limit:UInt32}
