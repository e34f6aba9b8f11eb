-- The tasks that have both a random label and a current verdict, for each figure that labels correct.
SELECT
    each.1 AS figure, assumeNotNull(each.2) AS label, assumeNotNull(each.3) AS verdict, 1 / each.4 AS weight,
    each.5 AS judge, each.6 AS in_sample, session_id, started, app, model, category
FROM (
    SELECT
        t.session_id AS session_id, t.started AS started,
        t.app AS app, t.model AS model, t.category AS category,
        -- include: metrics/judged_columns
    FROM (
        SELECT *, length(interventions.message) AS rule_interventions, true AS considered
        FROM tasks FINAL
        WHERE (started, id) IN (SELECT started, task_id FROM labels WHERE random) AND
            -- include: tasks/in_scope
    ) AS t
    -- include: metrics/join_reviews
)
ARRAY JOIN [
    ('success_rate', success_label, success_verdict, success_label_chance, success_judge, success_sampled),
    ('autonomy_rate', autonomy, autonomy_verdict, success_label_chance, success_judge, success_sampled),
    (
        'faithfulness', faithfulness_label, faithfulness_verdict, faithfulness_label_chance, faithfulness_judge,
        faithfulness_sampled
    )
] AS each
WHERE each.2 IS NOT NULL AND each.3 IS NOT NULL AND each.4 > 0
