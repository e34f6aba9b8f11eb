SELECT id FROM tasks FINAL
WHERE (closed OR answered) AND NOT has({skip_apps:Array(String)}, app) AND
-- include: tasks/in_scope
ORDER BY started DESC
LIMIT {limit:UInt32}
