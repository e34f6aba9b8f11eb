SELECT uniqExact(key) AS marks FROM marks WHERE run = {run:UInt64} AND kind = {kind:String}
