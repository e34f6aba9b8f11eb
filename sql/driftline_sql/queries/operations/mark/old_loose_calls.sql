-- Old calls that belong to no session.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'call', cityHash64(call_id) FROM call_links FINAL
WHERE time < {before:DateTime64(3, 'UTC')} AND session_id = ''
