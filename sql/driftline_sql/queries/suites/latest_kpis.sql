SELECT name, app, time, value, note
FROM kpis FINAL
WHERE time <= now64(3) + INTERVAL 1 DAY AND ({app:String} = '' OR app IN ({app:String}, ''))
ORDER BY time DESC, app DESC
LIMIT 1 BY name
