INSERT INTO expired_sessions (session_id, last)
SELECT session_id, max(last) AS latest FROM session_spans
WHERE cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
)
GROUP BY session_id
HAVING (session_id, latest) NOT IN (SELECT session_id, last FROM expired_sessions)
