SELECT table, name, type FROM system.columns
WHERE database = currentDatabase() AND NOT endsWith(table, '_local') AND default_kind IN ('', 'DEFAULT')
ORDER BY table, position
