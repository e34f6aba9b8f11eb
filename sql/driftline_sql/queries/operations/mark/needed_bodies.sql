-- What the unmarked calls and transcripts point at. A later call has renewed last_used, and needs no mark;
-- the extra day is for a last_used that was taken in another time zone.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, if(startsWith(hash, 'r'), 'needed run 0', 'needed'), cityHash64(app, hash)
FROM (
    SELECT
        app,
        arrayJoin(arrayConcat([envelope, system, tools, raw], CAST(arrayConcat(history, reply), 'Array(String)')))
            AS hash
    FROM calls FINAL
    WHERE app IN {apps:Array(String)} AND time < {before:DateTime64(3, 'UTC')} + INTERVAL 1 DAY
        AND cityHash64(id) NOT IN (
            -- include: operations/mark/of_calls
        )
    UNION ALL
    SELECT app, arrayJoin(arrayConcat([tools], CAST(history, 'Array(String)'))) AS hash
    FROM transcripts FINAL
    WHERE app IN {apps:Array(String)} AND time < {before:DateTime64(3, 'UTC')} + INTERVAL 1 DAY
        AND cityHash64(session_id) NOT IN (
            -- include: operations/mark/of_sessions
        )
)
WHERE hash != ''
