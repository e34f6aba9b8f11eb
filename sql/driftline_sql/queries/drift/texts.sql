SELECT hash, text FROM texts WHERE hash IN {keys:Array(String)}
