-- Usage of each asset, and the sums of its counted parts, as arrays in the order of assets.quality.COUNTED.
-- How alike a session's uses are is measured on one session in `one_in`.
SELECT
    app, kind, server, name, cityHash64(kind, server, name) AS key,
    sum(s_tasks) AS tasks, sum(s_uses) AS uses, sum(s_implicit) AS implicit_tasks, sum(s_failures) AS failures,
    sum(s_undecided) AS undecided, sum(s_retries) AS retries, sum(s_timed) AS timed, sum(s_ms) AS total_ms,
    sum(s_ms_squares) AS ms_squares, sum(s_timed_squares) AS timed_squares,
    min(s_first) AS first_used, max(s_last) AS last_used, sumMap(s_versions) AS versions,
    sumForEach(w) AS weight, sumForEach(t) AS total, sumForEach(q) AS squares,
    sumForEach(arrayMap(x -> session != 0 AND x > 0, w)) AS sessions,
    sumForEach(arrayMap(x -> (session != 0) * x, w)) AS session_weight_squares,
    sumForEach(arrayMap(x -> (session != 0) * x * x, w)) AS session_ww,
    sumForEach(arrayMap((x, y) -> (session != 0) * x * y, w, t)) AS session_wt,
    sumForEach(arrayMap(y -> (session != 0) * y * y, t)) AS session_tt
FROM (
    WITH
        a.uses - a.undecided AS decided,
        decided - a.failures AS worked,
        interventions_found > 0 OR turns_unclear = 0 AS effort_known,
        screen_verdict IN ('faithful', 'unfaithful') AND screen_score IS NOT NULL AS screened,
        a.reciprocal_rank IS NOT NULL AS ranked, ifNull(a.reciprocal_rank, 0) AS rank_score,
        ifNull(a.ndcg, 0) AS gain, ifNull(screen_score, 0) * screened AS screen
    SELECT
        app, kind, server, name,
        if(cityHash64(session_id) % {one_in:UInt32} = 0, cityHash64(session_id), 0) AS session,
        sum(counts_task) AS s_tasks, sum(a.uses) AS s_uses, sum(a.implicit) AS s_implicit,
        sum(a.failures) AS s_failures, sum(a.undecided) AS s_undecided, sum(a.retries) AS s_retries,
        sum(a.timed) AS s_timed, sum(a.total_ms) AS s_ms, sum(a.timed * a.timed) AS s_timed_squares,
        sum(a.total_ms * a.total_ms / greatest(a.timed, 1)) AS s_ms_squares,
        min(started) AS s_first, max(started) AS s_last,
        sumMapIf(map(a.version, toUInt64(1)), a.version != '') AS s_versions,
        CAST([
            sum(decided), sum(a.checked), sum(decided), sum(worked), sum(effort_known AND NOT a.implicit),
            sum(decided), sum(ranked), count(a.ndcg), sum(screened)
        ], 'Array(Float64)') AS w,
        CAST([
            sum(worked), sum(a.checked - a.invalid), sum(greatest(decided - a.retries, 0)), sum(a.helped),
            sum(effort_known AND NOT a.implicit AND interventions_found = 0),
            sum(a.helped), sum(rank_score), sum(gain), sum(screen)
        ], 'Array(Float64)') AS t,
        arrayConcat(
            arraySlice(t, 1, 6), [sum(rank_score * rank_score), sum(gain * gain), sum(screen * screen)]
        ) AS q
    FROM (
        -- include: assets/task_assets
    )
    WHERE {kind:String} = '' OR kind = {kind:String}
    GROUP BY app, kind, server, name, session
)
GROUP BY app, kind, server, name
