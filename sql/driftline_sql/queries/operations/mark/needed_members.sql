-- What the needed runs of one depth hold.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, if(startsWith(member, 'r'), {deeper:String}, 'needed'), cityHash64(app, member)
FROM (
    SELECT app, arrayJoin(JSONExtract(body, 'Array(String)')) AS member FROM bodies
    WHERE app IN {apps:Array(String)} AND hash >= 'r'
        AND cityHash64(app, toString(hash)) IN (
            SELECT key FROM marks WHERE run = {run:UInt64} AND kind = {depth:String}
        )
)
