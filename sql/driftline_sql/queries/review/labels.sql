SELECT task_id, rubric, subject, reviewer, value, passed, random, chance, note, time
FROM labels FINAL
WHERE value IS NOT NULL AND ({task_id:String} = '' OR task_id = {task_id:String})
    AND ({rubric:String} = '' OR rubric = {rubric:String})
ORDER BY time DESC, task_id, rubric, subject, reviewer
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
