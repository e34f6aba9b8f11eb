SELECT min(time) AS first, max(time) AS last FROM calls WHERE version >= {version:UInt64}
GROUP BY toStartOfHour(time)
