-- What people ask most, dealt out a category at a time.
SELECT question, category, task_id
FROM (
    SELECT question, category, max(id) AS task_id, count() AS asked
    FROM tasks FINAL
    WHERE lengthUTF8(question) BETWEEN 4 AND 499 AND
        -- include: tasks/in_scope
    GROUP BY question, category
    ORDER BY asked DESC, cityHash64(question)
    LIMIT {limit:UInt32} BY category
)
ORDER BY row_number() OVER (PARTITION BY category ORDER BY asked DESC, cityHash64(question)), asked DESC, question
LIMIT {limit:UInt32}
