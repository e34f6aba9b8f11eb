SELECT id, success, success_source, success_cause, faithfulness FROM (
    -- include: metrics/task_facts
)
WHERE id IN {keys:Array(String)}
