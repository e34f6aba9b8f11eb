-- The tasks that used an asset: those where it failed first, then the newest.
WITH arrayMap(
    (kind, server, name) -> if(
        {kind:String} = 'mcp_server', server = {name:String},
        kind = {kind:String} AND name = {name:String} AND ({server:String} = '' OR server = {server:String})
    ),
    assets.kind, assets.server, assets.name
) AS wanted
SELECT
    id AS task_id, app, started, length(interventions.message) AS intervention_count,
    arraySum(arrayFilter((count, take) -> take, assets.uses, wanted)) AS uses,
    arraySum(arrayFilter((count, take) -> take, assets.failures, wanted)) AS failures,
    arraySum(arrayFilter((count, take) -> take, assets.invalid, wanted)) AS invalid,
    toBool(arrayExists((flag, take) -> flag AND take, assets.implicit, wanted)) AS implicit,
    arraySort(arrayDistinct(arrayFlatten(arrayFilter((listed, take) -> take, assets.messages, wanted)))) AS messages
FROM tasks FINAL
WHERE
    -- include: tasks/in_scope
    AND (has(assets.name, {name:String}) OR has(assets.server, {name:String})) AND has(wanted, 1)
ORDER BY failures + invalid > 0 DESC, started DESC, id
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
