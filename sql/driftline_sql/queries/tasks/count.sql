SELECT count() AS total FROM tasks FINAL
WHERE
    -- include: tasks/matching
