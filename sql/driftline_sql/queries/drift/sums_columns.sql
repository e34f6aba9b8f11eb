-- The fields of driftline_evaluator.stats.sums.Sums, in order.
[
    toFloat64(sum(n)), sum(weight), sum(total), sum(squares), sum(weight_squares), toFloat64(sum(sessions)),
    sum(session_ww), sum(session_wt), sum(session_tt), sum(weight_squares)
] AS sums
