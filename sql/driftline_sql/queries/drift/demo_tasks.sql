SELECT id, session_id, source_id, started, digest FROM tasks FINAL
WHERE
    -- include: tasks/in_scope
ORDER BY started, id
