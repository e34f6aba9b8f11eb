SELECT topic, groupArray(task_id) AS task_ids
FROM (
    SELECT topic, task_id FROM (
        -- include: drift/sampled_topics
    )
    ORDER BY started DESC
    LIMIT {limit:UInt32} BY topic
)
GROUP BY topic
