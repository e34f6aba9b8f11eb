-- Whether the sampler gave the task a chance, so that the sample stands for it.
cityHash64(id) IN (
    SELECT cityHash64(task_id) FROM samples
    WHERE chance > 0 AND
        -- include: metrics/started_in_scope
) AS considered
