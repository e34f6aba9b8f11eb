-- A sample of each block's opening questions, one to a session and two to a user, that have no row yet.
SELECT id AS task_id, session_id, app, started, question, greatest(in_block / {per_block:UInt32}, 1) AS weight
FROM (
    SELECT *, count() OVER (PARTITION BY block) AS in_block
    FROM (
        SELECT * FROM (
            SELECT
                id, session_id, app, started, question, user,
                -- include: drift/block
                AS block
            FROM tasks FINAL
            WHERE question != '' AND
                -- include: tasks/in_scope
            ORDER BY started, id
            LIMIT 1 BY session_id
        )
        ORDER BY started, id
        LIMIT 2 BY block, if(user = '', id, user)
    )
    ORDER BY cityHash64(id)
    LIMIT {per_block:UInt32} BY block
)
WHERE id NOT IN (
    SELECT task_id FROM task_topics
    WHERE started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
)
ORDER BY started, id
