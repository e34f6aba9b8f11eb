SELECT
    (SELECT count() FROM calls) + (SELECT count() FROM tasks) > 0 AS has_data,
    (SELECT count() FROM work FINAL WHERE topic IN ('calls', 'sessions') AND done = 0) AS waiting
