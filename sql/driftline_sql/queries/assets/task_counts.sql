SELECT app, count() AS tasks FROM tasks FINAL
WHERE
    -- include: tasks/in_scope
GROUP BY app
