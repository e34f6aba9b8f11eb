-- A session counts from its last activity, and one that a person has labelled is never old.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'session', cityHash64(session_id) FROM session_spans
WHERE session_id NOT IN (SELECT session_id FROM labels FINAL WHERE value IS NOT NULL)
GROUP BY session_id
HAVING max(last) < {before:DateTime64(3, 'UTC')}
