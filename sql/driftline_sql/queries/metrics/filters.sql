-- The values that a Scope can take, the most used first. An app may have calls and no tasks yet.
SELECT each.1 AS field, each.2 AS value, min(earliest) AS first, max(latest) AS last
FROM (
    SELECT app, model, category, count() AS uses, min(started) AS earliest, max(started) AS latest
    FROM tasks WHERE NOT deleted GROUP BY app, model, category
    UNION ALL
    SELECT app, model, category, count(), min(time), max(time) FROM calls GROUP BY app, model, category
)
ARRAY JOIN [('app', app), ('model', model), ('category', category)] AS each
WHERE (field = 'app' OR {app:String} = '' OR app = {app:String}) AND value != ''
GROUP BY field, value
ORDER BY sum(uses) DESC, value
LIMIT 500 BY field
