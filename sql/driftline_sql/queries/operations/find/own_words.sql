-- Those of these words that only the questions of the marked sessions hold.
SELECT word FROM (
    SELECT
        arrayJoin(arrayFilter(each -> position(lowerUTF8(question), each) > 0, {keys:Array(String)})) AS word,
        cityHash64(session_id) IN (
            -- include: operations/mark/of_sessions
        ) AS marked
    FROM tasks
)
GROUP BY word
HAVING min(marked)
