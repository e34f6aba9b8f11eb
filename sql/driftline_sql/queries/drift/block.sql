-- The block of a row's `started`, as in driftline_evaluator.drift.clock.
toInt32(toInt32(toDate32(started, {zone:String})) * 4 + intDiv(toHour(started, {zone:String}), 6))
