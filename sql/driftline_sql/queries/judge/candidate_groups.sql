SELECT stratum, suspicious, sum(1 - old_chance) AS tasks
FROM (
    -- include: judge/candidates
)
GROUP BY stratum, suspicious
