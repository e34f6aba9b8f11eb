SELECT id, argMax(session_key, version) AS session_key
FROM calls
WHERE id IN {keys:Array(String)} AND time >= {since:DateTime64(3, 'UTC')} AND time <= {until:DateTime64(3, 'UTC')}
GROUP BY id
