INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'needed', cityHash64(app, media)
FROM (
    SELECT app, arrayJoin(extractAll(body, 'driftline-media:(m[0-9a-f]{31})')) AS media FROM bodies
    WHERE app IN {apps:Array(String)} AND cityHash64(app, toString(hash)) IN (
        -- include: operations/mark/needed_in_slice
    )
)
