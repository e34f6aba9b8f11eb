-- A call can carry a name and belong to no session, as one for embeddings does.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'call', cityHash64(id) FROM calls
WHERE (app, {column:Identifier}) IN {names:Array(Tuple(String, String))}
