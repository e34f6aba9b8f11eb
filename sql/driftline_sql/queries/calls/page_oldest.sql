SELECT time, id FROM calls FINAL
WHERE (time, id) > ({after_time:DateTime64(3, 'UTC')}, {after_id:String}) AND
    -- include: calls/matching
ORDER BY time, id
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
