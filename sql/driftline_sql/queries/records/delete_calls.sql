DELETE FROM calls WHERE (time, id) IN {calls:Array(Tuple(DateTime64(3, 'UTC'), String))}
