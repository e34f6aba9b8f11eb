-- The rows of drift_sums or drift_traits from a range of blocks that belong to each day's latest summing.
block >= {first:Int32} AND block < {end:Int32}
AND (toInt32(intDiv(block, 4)), version) IN (SELECT day, version FROM drift_days FINAL)
