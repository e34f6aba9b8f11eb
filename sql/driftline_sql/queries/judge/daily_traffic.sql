-- Over the last week that had any.
SELECT count() / greatest(1, dateDiff('second', min(started), max(started)) / 86400) AS tasks
FROM tasks FINAL
WHERE NOT deleted AND NOT has({skip_apps:Array(String)}, app)
    AND started > (SELECT max(started) FROM tasks) - INTERVAL 7 DAY
