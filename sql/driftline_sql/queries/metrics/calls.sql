-- The sums of the figures per call.
SELECT slice, period, each.1 AS figure, each.2 AS applies, each.3 AS n, each.4 AS total, each.5 AS squares
FROM (
    SELECT
        slice, period,
        -- Each is (figure, calls that it applies to, calls decided, sum, sum of squares).
        CAST([
            ('error_rate', count(), count(), sum(failed), sum(failed)),
            ('undecoded_rate', count(), count(), sum(undecoded), sum(undecoded)),
            ('latency_ms', sum(served), sum(timed), sum(latency), sum(latency * latency)),
            ('first_token_ms', sum(streamed), sum(waited), sum(wait), sum(wait * wait)),
            ('input_tokens', sum(billed), sum(has_input), sum(input), sum(input * input)),
            ('output_tokens', sum(billed), sum(has_output), sum(output), sum(output * output)),
            ('cost', sum(billed), sum(priced), sum(price), sum(price * price))
        ], 'Array(Tuple(String, UInt64, UInt64, Float64, Float64))') AS figures
    FROM (
        SELECT
            -- include: metrics/call_group
            ,
            -- include: metrics/call_columns
            , dialect = '' AS undecoded,
            served AND (stream OR first_token_ms IS NOT NULL) AS streamed,
            served AND duration_ms IS NOT NULL AS timed, toFloat64(ifNull(duration_ms, 0)) * timed AS latency,
            served AND first_token_ms IS NOT NULL AS waited,
            toFloat64(ifNull(first_token_ms, 0)) * waited AS wait,
            billed AND input_tokens IS NOT NULL AS has_input,
            toFloat64(ifNull(input_tokens, 0)) * billed AS input,
            billed AND output_tokens IS NOT NULL AS has_output,
            toFloat64(ifNull(output_tokens, 0)) * billed AS output,
            billed AND cost IS NOT NULL AS priced, ifNull(cost, 0) * billed AS price
        FROM calls FINAL
        WHERE
            -- include: records/in_scope
    )
    GROUP BY slice, period
)
ARRAY JOIN figures AS each
