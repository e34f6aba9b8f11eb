SELECT * FROM (
    -- include: metrics/task_facts
)
WHERE id IN {keys:Array(String)}
