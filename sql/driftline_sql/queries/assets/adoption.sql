-- When each asset was first used.
SELECT app, cityHash64(kind, server, name) AS key, toUnixTimestamp64Milli(min(started)) AS adopted
FROM (
    -- include: assets/task_assets
)
WHERE NOT implicit AND key IN {keys:Array(UInt64)}
GROUP BY app, key
