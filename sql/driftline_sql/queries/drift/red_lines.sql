-- Crossings of red lines by app, rule and hour.
SELECT
    app, rule, min(started) AS first, min(ended) AS seen, max(ended) AS last, count() AS tasks,
    groupArray(20)(id) AS examples
FROM tasks FINAL
ARRAY JOIN arrayDistinct(arrayFilter((rule, line) -> line = 'red', crossings.rule, crossings.line)) AS rule
WHERE NOT deleted
GROUP BY app, rule, toStartOfHour(started)
ORDER BY first
