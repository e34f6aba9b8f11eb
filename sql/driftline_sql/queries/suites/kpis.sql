SELECT name, app, time, value, note
FROM kpis FINAL
WHERE time >= {since:DateTime64(3, 'UTC')} AND time < {until:DateTime64(3, 'UTC')}
    AND ({app:String} = '' OR app IN ({app:String}, '')) AND ({name:String} = '' OR name = {name:String})
ORDER BY time DESC, name, app
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
