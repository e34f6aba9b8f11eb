-- By id, since an event's earlier rows have no session. One that still waits goes by the names it gives.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'event', cityHash64(id) FROM events FINAL
WHERE cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
) OR session_id = '' AND (time < {before:DateTime64(3, 'UTC')} OR session_key IN {names:Array(String)})
