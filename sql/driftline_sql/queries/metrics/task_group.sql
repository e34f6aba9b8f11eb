-- A task's slice, and the start of its period in milliseconds.
-- include: metrics/slice
, roundDown(toUnixTimestamp64Milli(started), {edges:Array(Int64)}) AS period
