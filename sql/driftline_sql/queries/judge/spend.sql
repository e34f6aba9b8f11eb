SELECT
    judge_model, currency, sum(tasks) AS tasks, sum(calls) AS calls, sum(unpriced_calls) AS unpriced_calls,
    sum(cost) AS cost
FROM judge_spend FINAL
WHERE time >= {since:DateTime64(3, 'UTC')}
GROUP BY judge_model, currency
ORDER BY judge_model, currency
