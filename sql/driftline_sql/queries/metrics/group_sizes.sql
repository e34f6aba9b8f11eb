-- Without FINAL and so a little too high, which is near enough for choosing how many sessions to measure.
SELECT
    -- include: metrics/task_group
    , cityHash64(slice, period) AS key, count() AS tasks, groupUniqArray(app) AS apps
FROM tasks
WHERE
    -- include: tasks/in_scope
GROUP BY slice, period
