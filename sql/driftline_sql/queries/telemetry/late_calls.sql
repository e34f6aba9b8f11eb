-- Recent calls that the proxy saw, in the order in which they were stored.
-- include: telemetry/facts
WHERE time >= {since:DateTime64(3, 'UTC')} AND source IN ('proxy', 'stdio')
    AND version >= {version:UInt64} AND (version, id) > ({version:UInt64}, {id:String})
ORDER BY version, id
LIMIT {limit:UInt32}
