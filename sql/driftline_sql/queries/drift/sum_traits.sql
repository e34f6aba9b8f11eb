-- The trait `tasks` counts them all.
INSERT INTO drift_traits
SELECT block, app, pair.1 AS trait, pair.2 AS value, count() AS tasks, min(started), {version:UInt64}
FROM (
    SELECT
        app, started,
        -- include: drift/block
        AS block,
        arrayConcat(
            CAST([
                ('tasks', 'all'), ('model', model), ('fingerprint', fingerprint), ('prompt', prompt_hash),
                ('tools', tools_hash), ('release', release), ('judge', success_judge),
                ('claims_judge', faithfulness_judge)
            ], 'Array(Tuple(String, String))'),
            arrayMap(hash -> ('passage', toString(hash)), arrayDistinct(passage_hashes))
        ) AS pairs
    FROM (
        -- include: metrics/task_facts
    )
)
ARRAY JOIN pairs AS pair
WHERE value != ''
GROUP BY block, app, trait, value
ORDER BY tasks DESC, value
LIMIT 500 BY block, app, trait
