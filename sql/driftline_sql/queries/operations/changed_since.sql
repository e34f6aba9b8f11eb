-- Sessions that were written to after a version.
SELECT session_id FROM call_links WHERE version >= {version:UInt64} AND session_id != ''
UNION DISTINCT
SELECT session_id FROM transcripts WHERE version >= {version:UInt64}
UNION DISTINCT
SELECT session_id FROM events WHERE version >= {version:UInt64} AND session_id != ''
