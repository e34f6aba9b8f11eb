SELECT category, count() / sum(count()) OVER () AS share
FROM tasks FINAL
WHERE
    -- include: tasks/in_scope
GROUP BY category
ORDER BY share DESC
LIMIT 1000
