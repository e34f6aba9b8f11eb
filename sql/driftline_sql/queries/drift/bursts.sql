-- Users who did far more on a day of the Scope than is their habit, and what each task then counts for.
SELECT user, entry.1 AS day, allowed / entry.2 AS discount
FROM (
    SELECT user, groupArray((day, tasks)) AS days
    FROM (
        SELECT user, toInt32(toDate32(started, {zone:String})) AS day, count() AS tasks
        FROM tasks FINAL
        WHERE NOT deleted AND user != ''
            AND started >= {since:DateTime64(3, 'UTC')} - INTERVAL 8 DAY AND started < {until:DateTime64(3, 'UTC')}
        GROUP BY user, day
    )
    GROUP BY user
    HAVING max(tasks) > 5
)
ARRAY JOIN days AS entry
-- The habit is the median of the seven days before, idle days included.
WHERE entry.2 > (greatest(5, 3 * arrayReverseSort(
    arrayMap(each -> if(each.1 BETWEEN entry.1 - 7 AND entry.1 - 1, each.2, 0), days)
)[4]) AS allowed)
