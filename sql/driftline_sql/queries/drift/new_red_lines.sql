SELECT max(version) AS last_version, countIf(has(crossings.line, 'red')) AS tasks
FROM tasks
WHERE version > {after:UInt64}
