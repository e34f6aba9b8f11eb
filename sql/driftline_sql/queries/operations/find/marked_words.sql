-- Those of these words that a question of a marked session holds.
SELECT DISTINCT
    arrayJoin(arrayFilter(each -> position(lowerUTF8(question), each) > 0, {keys:Array(String)})) AS word
FROM tasks
WHERE cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
)
