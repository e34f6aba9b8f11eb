INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'call', cityHash64(call_id) FROM (
    SELECT call_id, session_id FROM call_links FINAL
    UNION ALL
    SELECT arrayJoin(call_ids) AS call_id, session_id FROM transcripts FINAL
)
WHERE cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
)
