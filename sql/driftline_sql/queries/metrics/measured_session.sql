-- Totals are exact, but how alike a session's tasks are is measured on one session in `strides` of a large
-- group: grouping millions of tasks by session would take seconds. The other sessions share the key 0.
cityHash64(session_id) AS session_hash,
if(
    session_hash % transform(cityHash64(slice, period), {keys:Array(UInt64)}, {strides:Array(UInt32)}, 1) = 0,
    session_hash, 0
) AS session
