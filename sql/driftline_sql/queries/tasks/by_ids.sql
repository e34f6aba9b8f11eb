SELECT * FROM tasks FINAL
WHERE id IN {keys:Array(String)} AND
    -- include: tasks/in_scope
