-- When the traffic of a Scope began and ended; no row without any.
SELECT min(earliest) AS first, max(latest) AS last
FROM (
    SELECT min(started) AS earliest, max(started) AS latest, count() AS found FROM tasks
    WHERE
        -- include: tasks/in_scope
    UNION ALL
    SELECT min(time), max(time), count() FROM calls
    WHERE
        -- include: records/in_scope
)
WHERE found > 0
HAVING count() > 0
