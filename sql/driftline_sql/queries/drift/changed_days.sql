-- The days whose tasks or verdicts were written after a version.
SELECT intDiv(block, 4) AS day, count() AS changed, max(block) AS last_block, max(version) AS last_version
FROM (
    SELECT
        version,
        -- include: drift/block
        AS block
    FROM (
        SELECT started, version FROM tasks WHERE version > {after:UInt64}
        UNION ALL
        SELECT started, version FROM verdicts WHERE version > {after:UInt64}
        UNION ALL
        SELECT started, version FROM samples WHERE version > {after:UInt64}
    )
)
GROUP BY day
ORDER BY day
