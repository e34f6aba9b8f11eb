SELECT * FROM events FINAL
WHERE session_id = '' AND version > {oldest:UInt64}
ORDER BY version DESC
LIMIT 10000
