SELECT countIf(finished) AS finished_tasks, max(version) AS newest, minOrNullIf(version, NOT finished) AS oldest_live
FROM (
    -- include: judge/changed
)
