SELECT replaceRegexpOne(table, '_local$', '') AS table, name, active, has_lightweight_delete AS masked
FROM clusterAllReplicas({cluster:String}, system.parts)
WHERE database = {database:String} AND (NOT active OR has_lightweight_delete)
