-- The latest sampled questions of a Scope; with `loose`, only those that have no topic.
SELECT task_id, session_id, app, started, question, weight
FROM (
    SELECT * FROM task_topics FINAL
    WHERE (topic = 0 OR NOT {loose:Bool})
        AND started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
    ORDER BY started DESC, task_id
    LIMIT {limit:UInt32}
) AS sampled
INNER JOIN (
    SELECT id, question FROM tasks FINAL WHERE
    -- include: tasks/in_scope
) AS asked ON sampled.task_id = asked.id
ORDER BY started DESC, task_id
