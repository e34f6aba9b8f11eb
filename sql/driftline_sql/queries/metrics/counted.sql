-- The sums of the figures that code counts on every task.
WITH
    by_session AS (
        SELECT
            slice, period, session, count() AS all_tasks,
            -- Each is (figure, tasks that it applies to, tasks decided, sum, sum of squares).
            CAST([
                ('rework_rate', all_tasks, count(rework), sum(rework), sum(rework)),
                ('rework_so_far', all_tasks, all_tasks, sum(rework_seen), sum(rework_seen)),
                ('takeover_rate', all_tasks, all_tasks, sum(takeover), sum(takeover)),
                ('retry_rate', all_tasks, all_tasks, sum(retried), sum(retried)),
                ('intervention_seconds', all_tasks, count(effort), sum(effort), sum(effort * effort)),
                ('task_cost', all_tasks, count(cost), sum(cost), sum(cost * cost))
            ], 'Array(Tuple(String, UInt64, UInt64, Nullable(Float64), Nullable(Float64)))') AS summary,
            CAST([
                ('out_of_scope_rate', all_tasks, all_tasks, sum(out_of_scope), sum(out_of_scope)),
                ('retry_rate_transport', all_tasks, count(transport), sum(transport), sum(transport)),
                ('retry_rate_regeneration', all_tasks, count(regeneration), sum(regeneration), sum(regeneration)),
                ('retry_rate_tool', all_tasks, all_tasks, sum(tool), sum(tool)),
                ('retry_rate_loop', all_tasks, all_tasks, sum(looped), sum(looped)),
                ('red_line_rate', all_tasks, count(red_line), sum(red_line), sum(red_line)),
                ('yellow_line_rate', all_tasks, count(red_line), sum(yellow_line), sum(yellow_line)),
                ('white_line_rate', all_tasks, count(red_line), sum(white_line), sum(white_line)),
                ('task_error_rate', all_tasks, all_tasks, sum(errored), sum(errored)),
                ('faithfulness_screen', sum(screened), count(screen), sum(screen), sum(screen * screen)),
                ('handling_seconds', all_tasks, count(handling), sum(handling), sum(handling * handling)),
                ('recovery_seconds', sum(stumbled), count(recovery), sum(recovery), sum(recovery * recovery)),
                ('recovery_cost', sum(stumbled), count(waste), sum(waste), sum(waste * waste)),
                ('task_latency_ms', all_tasks, count(latency), sum(latency), sum(latency * latency)),
                ('task_first_token_ms', all_tasks, count(wait), sum(wait), sum(wait * wait)),
                ('task_input_tokens', all_tasks, count(input), sum(input), sum(input * input)),
                ('task_output_tokens', all_tasks, count(output), sum(output), sum(output * output))
            ], 'Array(Tuple(String, UInt64, UInt64, Nullable(Float64), Nullable(Float64)))') AS details,
            -- Only `tasks` knows the sessions, so it measures how alike their calls are for metrics/calls.
            CAST([
                ('error_rate', 0, sum(calls), sum(failed_calls), 0),
                ('latency_ms', 0, sumIf(calls, latency IS NOT NULL), sum(latency * calls), 0),
                ('first_token_ms', 0, sumIf(calls, wait IS NOT NULL), sum(wait * calls), 0),
                ('input_tokens', 0, sumIf(calls, input IS NOT NULL), sum(input), 0),
                ('output_tokens', 0, sumIf(calls, output IS NOT NULL), sum(output), 0),
                ('cost', 0, sumIf(calls, cost IS NOT NULL), sum(cost), 0)
            ], 'Array(Tuple(String, UInt64, UInt64, Nullable(Float64), Nullable(Float64)))') AS of_calls
        FROM (
            SELECT
                -- include: metrics/task_group
                ,
                -- include: metrics/measured_session
                ,
                -- include: metrics/counted_columns
                , out_of_scope, calls, failed_calls, cost, recovery_cost AS waste,
                -- A conversation file keeps no request that failed or was replaced.
                if(source = 'conversation', NULL, has(retries.kind, 'transport')) AS transport,
                if(source = 'conversation', NULL, has(retries.kind, 'regeneration')) AS regeneration,
                has(retries.kind, 'tool') AS tool, has(retries.kind, 'loop') AS looped,
                screen_verdict != '' AS screened,
                if(screen_verdict IN ('faithful', 'unfaithful'), toFloat64(screen_score), NULL) AS screen,
                errored OR tool_errors > 0 OR recovery IS NOT NULL OR waste IS NOT NULL AS stumbled,
                toFloat64(intervention_seconds) AS effort, toFloat64(handling_seconds) AS handling,
                toFloat64(recovery_seconds) AS recovery,
                toFloat64(latency_ms) AS latency, toFloat64(first_token_ms) AS wait,
                toFloat64(input_tokens) AS input, toFloat64(output_tokens) AS output
            FROM tasks FINAL
            WHERE
                -- include: tasks/in_scope
        )
        GROUP BY slice, period, session
    ),
    -- A list that holds no wanted figure is never added up, nor are its columns read.
    wanted AS (
        SELECT slice, period, session, arrayConcat(
            summary,
            if(hasAny({figures:Array(String)}, [
                'out_of_scope_rate', 'retry_rate_transport', 'retry_rate_regeneration', 'retry_rate_tool',
                'retry_rate_loop', 'red_line_rate', 'yellow_line_rate', 'white_line_rate',
                'task_error_rate', 'faithfulness_screen', 'handling_seconds', 'recovery_seconds',
                'recovery_cost', 'task_latency_ms', 'task_first_token_ms', 'task_input_tokens',
                'task_output_tokens'
            ]), details, []),
            if(hasAny({figures:Array(String)}, [
                'error_rate', 'latency_ms', 'first_token_ms', 'input_tokens', 'output_tokens', 'cost'
            ]), of_calls, [])
        ) AS figures
        FROM by_session
    ),
    parts AS (
        SELECT
            slice, period, session, each.1 AS figure, part, '' AS detail,
            if(part = 'unknown', each.2 - each.3, toInt64(each.3)) AS tasks,
            toFloat64(tasks) AS w, w AS ww, ifNull(each.4, 0) AS wy, ifNull(each.5, 0) AS wyy
        FROM wanted
        ARRAY JOIN arrayFilter(each -> has({figures:Array(String)}, each.1), figures) AS each
        ARRAY JOIN if(each.2 = 0, ['sessions'], if(each.2 > each.3, ['own', 'unknown'], ['own'])) AS part
    )
-- include: metrics/add_up
