-- A call's slice, and the start of its period in milliseconds.
-- include: metrics/slice
, roundDown(toUnixTimestamp64Milli(time), {edges:Array(Int64)}) AS period
