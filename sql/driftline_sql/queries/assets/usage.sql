-- Usage of each asset, and the sums of its counted parts, as arrays in the order of assets.quality.COUNTED.
-- How alike a session's uses are is measured on one session in `one_in`; the others share the session 0.
WITH
    by_own_name AS (
        WITH
            a_uses - a_undecided AS decided, decided - a_failures AS worked,
            effort_known AND NOT a_implicit AS loaded,
            ifNull(a_rank, 0) AS rank_score, ifNull(a_ndcg, 0) AS gain, ifNull(screened, 0) AS screen
        SELECT
            app, a_kind, server, a_name, session, min(started) AS first, max(started) AS last,
            sumMapIf([a_version], [toUInt64(1)], a_version != '') AS by_version,
            sum(nth_of_server = 1) AS server_tasks, count() AS own_tasks,
            -- In the order in which the last SELECT names them.
            CAST([
                sum(a_uses), sum(a_implicit), sum(a_failures), sum(a_retries), sum(a_timed), sum(a_timed * a_timed)
            ], 'Array(UInt64)') AS counts,
            [sum(a_ms), sum(a_ms * a_ms / greatest(a_timed, 1))] AS times,
            CAST([
                sum(decided), sum(a_checked), sum(decided), sum(worked), sum(loaded),
                sum(decided), count(a_rank), count(a_ndcg), count(screened)
            ], 'Array(Float64)') AS trials,
            CAST([
                sum(worked), sum(a_checked - a_invalid), sum(greatest(decided - a_retries, 0)), sum(a_helped),
                sum(loaded AND unaided), sum(a_helped), sum(rank_score), sum(gain), sum(screen)
            ], 'Array(Float64)') AS scores,
            arrayConcat(
                arraySlice(scores, 1, 6), [sum(rank_score * rank_score), sum(gain * gain), sum(screen * screen)]
            ) AS squared_scores
        FROM (
            SELECT
                app, started, if(cityHash64(session_id) % {one_in:UInt32} = 0, cityHash64(session_id), 0) AS session,
                empty(interventions.message) AS unaided, NOT unaided OR empty(unclear_turns) AS effort_known,
                if(screen_verdict IN ('faithful', 'unfaithful'), screen_score, NULL) AS screened,
                assets.kind AS a_kind, assets.server AS server, assets.name AS a_name, assets.version AS a_version,
                assets.implicit AS a_implicit, assets.uses AS a_uses, assets.failures AS a_failures,
                assets.undecided AS a_undecided, assets.checked AS a_checked, assets.invalid AS a_invalid,
                assets.retries AS a_retries, assets.helped AS a_helped, assets.timed AS a_timed,
                assets.total_ms AS a_ms, assets.reciprocal_rank AS a_rank, assets.ndcg AS a_ndcg,
                -- A task counts once for a server, however many of its tools it used.
                arrayEnumerateUniq(assets.server) AS nth_of_server
            FROM tasks FINAL
            WHERE
                -- include: tasks/in_scope
        )
        ARRAY JOIN
            a_kind, server, a_name, a_version, a_implicit, a_uses, a_failures, a_undecided, a_checked, a_invalid,
            a_retries, a_helped, a_timed, a_ms, a_rank, a_ndcg, nth_of_server
        GROUP BY app, a_kind, server, a_name, session
    ),
    -- An MCP tool counts a second time, for its server.
    by_session AS (
        SELECT
            app, if(whole_server, 'mcp_server', a_kind) AS kind, server, if(whole_server, server, a_name) AS name,
            session, sum(if(whole_server, server_tasks, own_tasks)) AS s_tasks,
            min(first) AS s_first, max(last) AS s_last, sumMap(by_version) AS s_versions,
            sumForEach(counts) AS c, sumForEach(times) AS ms,
            sumForEach(trials) AS w, sumForEach(scores) AS t, sumForEach(squared_scores) AS q
        FROM by_own_name
        ARRAY JOIN if(a_kind = 'mcp_tool', [0, 1], [0]) AS whole_server
        WHERE {kind:String} = '' OR kind = {kind:String}
        GROUP BY app, kind, server, name, session
    )
SELECT
    app, kind, server, name, cityHash64(kind, server, name) AS key, sum(s_tasks) AS tasks,
    sum(c[1]) AS uses, sum(c[2]) AS implicit_tasks, sum(c[3]) AS failures, sum(c[4]) AS retries,
    sum(c[5]) AS timed, sum(c[6]) AS timed_squares, sum(ms[1]) AS total_ms, sum(ms[2]) AS ms_squares,
    min(s_first) AS first_used, max(s_last) AS last_used,
    mapFromArrays(sumMap(s_versions).1, sumMap(s_versions).2) AS versions,
    sumForEach(w) AS weight, sumForEach(t) AS total, sumForEach(q) AS squares,
    sumForEach(arrayMap(x -> session != 0 AND x > 0, w)) AS sessions,
    sumForEach(arrayMap(x -> (session != 0) * x, w)) AS session_weight_squares,
    sumForEach(arrayMap(x -> (session != 0) * x * x, w)) AS session_ww,
    sumForEach(arrayMap((x, y) -> (session != 0) * x * y, w, t)) AS session_wt,
    sumForEach(arrayMap(y -> (session != 0) * y * y, t)) AS session_tt
FROM by_session
GROUP BY app, kind, server, name
