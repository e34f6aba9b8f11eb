SELECT session_id FROM call_links FINAL
WHERE session_id != ''
    AND call_id IN (SELECT id FROM calls WHERE (app, user) IN {names:Array(Tuple(String, String))})
UNION DISTINCT
SELECT session_id FROM transcripts WHERE (app, user) IN {names:Array(Tuple(String, String))}
UNION DISTINCT
SELECT session_id FROM tasks WHERE (app, user) IN {names:Array(Tuple(String, String))} AND NOT deleted
