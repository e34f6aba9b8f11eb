SELECT
    count() AS calls,
    countIf(dialect = '') AS undecoded,
    countIf(truncated) AS truncated,
    maxOrNull(time) AS last_call
FROM calls FINAL
WHERE time >= {since:DateTime64(3, 'UTC')} AND source IN ('proxy', 'stdio', 'har')
