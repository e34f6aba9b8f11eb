SELECT stratum, suspicious, count() AS tasks
FROM (
    -- include: judge/changed
)
GROUP BY stratum, suspicious
