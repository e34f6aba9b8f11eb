INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'task', cityHash64(id) FROM tasks
WHERE cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
)
