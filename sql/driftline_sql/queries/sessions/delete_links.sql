DELETE FROM call_links WHERE (time, call_id) IN {calls:Array(Tuple(DateTime64(3, 'UTC'), String))}
