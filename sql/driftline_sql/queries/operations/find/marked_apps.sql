SELECT DISTINCT app FROM calls WHERE cityHash64(id) IN (
    -- include: operations/mark/of_calls
)
UNION DISTINCT
SELECT DISTINCT app FROM transcripts WHERE cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
)
