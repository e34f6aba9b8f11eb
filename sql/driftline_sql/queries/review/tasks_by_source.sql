-- The last task of each imported conversation, and how many conversations have that id.
SELECT source_id, argMax(id, first_message) AS task_id, uniqExact(session_id) AS sessions
FROM tasks FINAL
WHERE NOT deleted AND source_id IN {keys:Array(String)}
GROUP BY source_id
