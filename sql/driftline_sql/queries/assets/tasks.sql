-- The tasks that used an asset: those where it failed first, then the newest.
SELECT
    id AS task_id, app, started, sum(a.uses) AS uses, sum(a.failures) AS failures, sum(a.invalid) AS invalid,
    toBool(max(a.implicit)) AS implicit, any(interventions_found) AS interventions,
    arraySort(groupUniqArrayArray(a.messages)) AS messages
FROM (
    -- include: assets/task_assets
        AND (has(assets.name, {name:String}) OR has(assets.server, {name:String}))
)
WHERE kind = {kind:String} AND name = {name:String} AND ({server:String} = '' OR server = {server:String})
GROUP BY id, app, started
ORDER BY failures + invalid > 0 DESC, started DESC, id
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
