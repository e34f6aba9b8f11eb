SELECT app, max(time) AS last FROM calls
WHERE time >= {since:DateTime64(3, 'UTC')} AND time < {until:DateTime64(3, 'UTC')} AND
    -- include: drift/live_call
GROUP BY app
