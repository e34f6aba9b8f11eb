INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, {kind:String}, cityHash64(arrayJoin({keys:Array(String)}))
