SELECT count() AS total FROM tasks FINAL
WHERE
    -- include: tasks/by_outcome/matching
