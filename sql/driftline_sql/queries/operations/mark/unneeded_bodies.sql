INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'body', cityHash64(app, toString(hash)) AS body_key FROM bodies FINAL
WHERE app IN {apps:Array(String)} AND last_used < toDate32({before:DateTime64(3, 'UTC')})
    AND body_key % {slices:UInt32} = {slice:UInt32}
    AND body_key NOT IN (
        -- include: operations/mark/needed_in_slice
    )
