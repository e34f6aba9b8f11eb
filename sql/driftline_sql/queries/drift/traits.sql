SELECT app, trait, value, groupArray(block) AS blocks, groupArray(tasks) AS counts, groupArray(first) AS times
FROM drift_traits
WHERE
    -- include: drift/current
GROUP BY app, trait, value
ORDER BY sum(tasks) DESC, value
LIMIT 100 BY app, trait
