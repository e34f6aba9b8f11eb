-- Every suite that has stored cases or stored runs.
SELECT suite AS name, sum(is_case) AS cases, sum(is_proposal) AS proposed, sum(is_run) AS runs, argMax(run_id, run_time) AS last_run
FROM (
    SELECT suite, NOT proposed AS is_case, proposed AS is_proposal, false AS is_run, '' AS run_id, toDateTime64(0, 3, 'UTC') AS run_time
    FROM suite_cases FINAL
    WHERE NOT deleted
    UNION ALL
    SELECT suite, false, false, true, id, time FROM suite_runs FINAL
)
GROUP BY suite
ORDER BY suite
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
