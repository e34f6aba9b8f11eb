-- Finished tasks that have no chance yet or, with `raising`, one that could be higher.
SELECT
    t.id AS id, t.session_id AS session_id, if(s.task_id = '', t.started, s.first_started) AS started,
    t.stratum AS stratum, t.suspicious AS suspicious, s.chance AS old_chance
FROM (
    -- include: judge/changed
) AS t
LEFT JOIN (
    SELECT task_id, started AS first_started, chance FROM samples FINAL
    WHERE task_id IN (SELECT id FROM (
        -- include: judge/changed
    ))
) AS s ON s.task_id = t.id
WHERE t.finished AND if({raising:Bool}, s.task_id != '' AND s.chance < 1, s.task_id = '')
