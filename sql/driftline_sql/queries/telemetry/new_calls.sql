SELECT time, id, version FROM calls
WHERE version BETWEEN {version:UInt64} AND {settled:UInt64} AND (version, id) > ({version:UInt64}, {id:String})
    AND source != 'otlp' AND id NOT IN (SELECT call_id FROM duplicate_calls)
ORDER BY version, id
LIMIT {limit:UInt32}
