SELECT uniqExact(toStartOfMinute(time)) AS minutes FROM calls
WHERE app = {app:String} AND time >= {since:DateTime64(3, 'UTC')} AND time < {until:DateTime64(3, 'UTC')} AND
    -- include: drift/live_call
