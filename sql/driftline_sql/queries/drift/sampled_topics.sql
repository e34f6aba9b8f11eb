-- The rows of task_topics in a Scope's time and app.
SELECT
    task_id, started, topic, weight,
    -- include: drift/block
    AS block
FROM task_topics FINAL
WHERE started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
    AND ({app:String} = '' OR app = {app:String})
