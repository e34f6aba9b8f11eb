SELECT key FROM marks WHERE run = {run:UInt64} AND kind = 'session'
