cityHash64({column:Identifier}) IN (SELECT key FROM marks WHERE run = {run:UInt64} AND kind = {kind:String})
