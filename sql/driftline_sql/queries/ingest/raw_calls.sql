SELECT * FROM calls FINAL
WHERE time >= {after_time:DateTime64(3, 'UTC')} AND time < {until:DateTime64(3, 'UTC')}
    AND (time, id) > ({after_time:DateTime64(3, 'UTC')}, {after_id:String})
    AND ({app:String} = '' OR app = {app:String})
    AND dialect = '' AND raw != ''
ORDER BY time, id
LIMIT {limit:UInt32}
