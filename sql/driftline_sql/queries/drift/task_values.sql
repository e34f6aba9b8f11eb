-- One row for each task in a Scope and each watched figure that is known for it.
-- Thumbs and labels are left out: who gives them, and on which tasks, changes from week to week.
-- `unit` is 0 for a rate; for an amount, the size below which differences hardly matter.
SELECT
    id, session_id, user, app, category, model, started,
    metric, asset, assumeNotNull(maybe_reading) AS reading, stands_for, unit, instrument
FROM (
    SELECT
        id, session_id, user, app, category, model, started,
        coalesce(toFloat64(reported_success), success_verdict) AS outcome,
        if(reported_success IS NULL, sample_weight, 1) AS outcome_weight,
        if(reported_success IS NULL, success_judge, '') AS outcome_instrument,
        if(considered, 'judged', '') AS turns_instrument,
        -- A task that the judge has yet to reach is not an unknown.
        success_cause = 'waiting' OR (success_cause = 'no_judge' AND (SELECT count() FROM samples) > 0) AS in_queue,
        CAST([
            ('success_rate', '', outcome, outcome_weight, 0, outcome_instrument),
            ('intervention_rate', '', intervened, intervened_weight, 0, turns_instrument),
            ('faithfulness', '', faithfulness_verdict, sample_weight, 0, faithfulness_judge),
            ('retry_rate', '', retried, 1, 0, '')
        ], 'Array(Tuple(String, String, Nullable(Float64), Float64, Float64, String))') AS also_by_asset,
        CAST([
            (
                'autonomy_rate', '', if(outcome = 0, 0, outcome * (1 - intervened)),
                if(reported_success, intervened_weight, outcome_weight), 0,
                concat(outcome_instrument, turns_instrument)
            ),
            ('interventions_per_task', '', intervention_count, intervened_weight, 0.2, turns_instrument),
            ('intervention_seconds', '', intervention_seconds, 1, 1, ''),
            ('takeover_rate', '', takeover, 1, 0, ''),
            ('rework_rate', '', rework_seen, 1, 0, ''),
            ('red_line_rate', '', red_line, 1, 0, ''),
            ('yellow_line_rate', '', yellow_line, 1, 0, ''),
            ('white_line_rate', '', white_line, 1, 0, ''),
            ('error_rate', '', failed_calls / calls, calls, 0, ''),
            ('task_error_rate', '', errored, 1, 0, ''),
            ('retry_rate_transport', '', has(retries.kind, 'transport'), 1, 0, ''),
            ('retry_rate_regeneration', '', has(retries.kind, 'regeneration'), 1, 0, ''),
            ('retry_rate_tool', '', has(retries.kind, 'tool'), 1, 0, ''),
            ('retry_rate_loop', '', has(retries.kind, 'loop'), 1, 0, ''),
            ('out_of_scope_rate', '', out_of_scope, 1, 0, ''),
            ('faithfulness_screen', '', if(screen_verdict IN ('faithful', 'unfaithful'), screen_score, NULL), 1, 0, ''),
            ('unknown_rate', '', if(in_queue, NULL, outcome IS NULL), outcome_weight, 0, ''),
            ('category_share', '', 1, 1, 0, ''),
            ('handling_seconds', '', handling_seconds, 1, 1, ''),
            ('recovery_seconds', '', recovery_seconds, 1, 1, ''),
            ('recovery_cost', '', recovery_cost, 1, 0.00001, ''),
            ('task_cost', '', cost, 1, 0.00001, ''),
            ('task_input_tokens', '', toFloat64(input_tokens), 1, 10, ''),
            ('task_output_tokens', '', toFloat64(output_tokens), 1, 10, ''),
            ('task_latency_ms', '', latency_ms, 1, 10, ''),
            ('task_first_token_ms', '', first_token_ms, 1, 10, ''),
            ('answer_chars', '', answer_chars, 1, 10, ''),
            ('tool_calls_per_task', '', tool_calls, 1, 0.5, '')
        ], 'Array(Tuple(String, String, Nullable(Float64), Float64, Float64, String))') AS of_task,
        arrayFlatten(arrayMap((used, name) -> arrayConcat(
            arrayMap(each -> (each.1, name, each.3, each.4, each.5, each.6), also_by_asset),
            CAST([
                (
                    'tool_success_rate', name, 1 - used.failures / (used.uses - used.undecided),
                    (used.kind IN ('tool', 'mcp_tool')) * (used.uses - used.undecided), 0, ''
                ),
                ('parameter_correctness', name, 1 - used.invalid / used.checked, used.checked, 0, ''),
                ('tool_latency_ms', name, used.total_ms / used.timed, used.timed, 10, ''),
                (
                    if(used.kind = 'knowledge_base', 'hit_rate', 'result_use_rate'), name,
                    least(used.helped / (used.uses - used.undecided - used.failures), 1),
                    (used.kind != 'skill') * (used.uses - used.undecided - used.failures), 0, ''
                ),
                ('mrr', name, used.reciprocal_rank, 1, 0, ''),
                ('ndcg', name, used.ndcg, 1, 0, ''),
                ('implicit_use_rate', name, used.implicit, used.kind = 'skill', 0, '')
            ], 'Array(Tuple(String, String, Nullable(Float64), Float64, Float64, String))')
        ), assets, arrayMap(used -> if(used.server = '', used.name, concat(used.server, '/', used.name)), assets)))
            AS of_assets,
        CAST(arrayMap(said -> (said.1, said.2, said.3, sample_weight, 0, said.4), skills.judged),
            'Array(Tuple(String, String, Nullable(Float64), Float64, Float64, String))') AS of_skills,
        arrayFilter(
            each -> isFinite(ifNull(each.3, nan)) AND each.4 > 0,
            arrayConcat(also_by_asset, of_task, of_assets, of_skills)
        ) AS known
    FROM (
        -- include: metrics/task_facts
    ) AS facts
    LEFT JOIN (
        SELECT task_id, groupArray((
            if(rubric = 'skill_adherence', 'adherence', 'selection_precision'), subject, value,
            concat(judge_model, ' ', rubric_version)
        )) AS judged
        FROM verdicts FINAL
        WHERE rubric IN ('skill_adherence', 'skill_selection')
            AND started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
        GROUP BY task_id
    ) AS skills ON facts.id = skills.task_id
)
ARRAY JOIN
    known.1 AS metric, known.2 AS asset, known.3 AS maybe_reading, known.4 AS stands_for, known.5 AS unit,
    known.6 AS instrument
