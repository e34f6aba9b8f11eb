SELECT
    intDiv(block, 4) AS day, sumIf(n, metric = 'category_share') AS tasks,
    sumIf(n, metric != 'category_share') AS decided
FROM drift_sums
WHERE metric IN ('category_share', 'success_rate', 'faithfulness') AND asset = ''
    AND block >= {first:Int32} AND block < {end:Int32} AND version = {version:UInt64}
GROUP BY day
