-- A task's draw is a hash of its id, so a higher chance only ever adds tasks.
INSERT INTO samples (task_id, session_id, started, chance, picked, version)
SELECT
    id, session_id, started, new_chance, bitShiftRight(sipHash64('sample', id), 11) / exp2(53) < new_chance,
    {version:UInt64}
FROM (
    SELECT
        id, session_id, started,
        arrayElement({chances:Array(Float64)}, indexOf({groups:Array(UInt32)}, stratum * 2 + suspicious)) AS share,
        1 - (1 - old_chance) * (1 - share) AS new_chance
    FROM (
        -- include: judge/candidates
    )
)
WHERE share > 0
