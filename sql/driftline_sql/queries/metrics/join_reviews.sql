-- Joins to tasks `t` what the sampler, the judge and people said of each, as `reviews`.
LEFT JOIN (
    WITH (given_on, score, status, cause, judge, sure) AS said
    SELECT
        task_id,
        maxIf(odds, origin = 'sample') AS chance,
        countIf(origin = 'sample') > 0 AS picked,
        anyIf(said, origin = 'judge' AND rubric = 'task_success') AS on_success,
        anyIf(said, origin = 'judge' AND rubric = 'faithfulness') AS on_claims,
        anyIf(score, origin = 'person' AND rubric = 'task_success') AS success_label,
        anyIf(odds, origin = 'person' AND rubric = 'task_success') AS success_label_chance,
        anyIf(score, origin = 'person' AND rubric = 'faithfulness') AS faithfulness_label,
        anyIf(odds, origin = 'person' AND rubric = 'faithfulness') AS faithfulness_label_chance,
        -- People's first, so that the first match for a turn is the strongest.
        arrayReverseSort(groupArrayIf(
            (origin = 'person', toUInt32OrZero(subject), given_on, if(assumeNotNull(score) < 0.5, 1, -1)),
            rubric = 'unclear_turn' AND score IS NOT NULL
        )) AS on_turns
    FROM (
        SELECT
            'sample' AS origin, task_id, '' AS rubric, '' AS subject, '' AS given_on,
            CAST(NULL, 'Nullable(Float64)') AS score, '' AS status, '' AS cause, '' AS judge,
            score AS sure, chance AS odds
        FROM samples FINAL
        WHERE picked AND chance > 0 AND
            -- include: metrics/started_in_scope
        UNION ALL
        SELECT
            'judge', task_id, toString(rubric), subject, digest, value, toString(status), toString(cause),
            concat(judge_model, ' ', rubric_version), confidence, 0.0
        FROM verdicts FINAL
        WHERE rubric IN ('task_success', 'faithfulness', 'unclear_turn') AND
            -- include: metrics/started_in_scope
        UNION ALL
        SELECT
            'person', task_id, toString(rubric), subject, digest, value, '', '', '', NULL, if(random, chance, 0)
        FROM (
            -- include: review/settled_labels
        )
        WHERE rubric IN ('task_success', 'faithfulness', 'unclear_turn') AND value IS NOT NULL
    )
    GROUP BY task_id
) AS reviews ON t.id = reviews.task_id
