SELECT DISTINCT session_id FROM session_spans
WHERE session_id > {after:String}
    AND last >= {since:DateTime64(3, 'UTC')} AND first < {until:DateTime64(3, 'UTC')}
ORDER BY session_id
LIMIT 50000
