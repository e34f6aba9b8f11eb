SELECT max(version) AS last_version, count() AS tasks
FROM tasks
WHERE version > {after:UInt64} AND has(crossings.line, 'red')
