SELECT
    toDate(time, {zone:String}) AS day, judge_model, currency, sum(calls) AS calls,
    sum(unpriced_calls) AS unpriced_calls, sum(cost) AS cost
FROM judge_spend FINAL
WHERE time >= {since:DateTime64(3, 'UTC')} AND judge_spend.calls > 0
GROUP BY day, judge_model, currency
ORDER BY day, judge_model, currency
