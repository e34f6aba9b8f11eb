SELECT id, passed, failed, run
FROM suite_runs FINAL
WHERE {suite:String} = '' OR suite = {suite:String}
ORDER BY time DESC, id
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
