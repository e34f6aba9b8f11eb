-- The latest call of each app that carries one of these names, the latest of all last.
SELECT * FROM (
    SELECT 'response_id' AS field, response_id AS name, app, time, id FROM calls
    WHERE response_id IN {keys:Array(String)}
    UNION ALL
    SELECT 'task_key' AS field, task_key AS name, app, time, id FROM calls
    WHERE task_key IN {keys:Array(String)}
    UNION ALL
    SELECT 'session_key' AS field, session_key AS name, app, time, id FROM calls
    WHERE session_key IN {keys:Array(String)}
)
QUALIFY row_number() OVER (PARTITION BY field, name, app ORDER BY time DESC) = 1
ORDER BY time
