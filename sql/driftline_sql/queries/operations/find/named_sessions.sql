SELECT session_id FROM session_spans WHERE session_id IN {ids:Array(String)}
UNION DISTINCT
SELECT session_id FROM tasks WHERE session_id IN {ids:Array(String)}
UNION DISTINCT
SELECT session_id FROM call_links FINAL
WHERE session_id != ''
    AND call_id IN (SELECT id FROM calls WHERE (app, session_key) IN {names:Array(Tuple(String, String))})
