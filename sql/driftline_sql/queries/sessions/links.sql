SELECT * FROM call_links FINAL
WHERE time BETWEEN {since:DateTime64(3, 'UTC')} AND {until:DateTime64(3, 'UTC')}
    AND session_id IN {keys:Array(String)}
ORDER BY time, call_id
