ALTER TABLE tasks UPDATE crossings = arrayMap(each -> (each.1, each.2, each.3, ''), crossings)
WHERE arrayExists(each -> each.4 != '', crossings) AND cityHash64(session_id) IN (
    -- include: operations/mark/of_sessions
)
SETTINGS mutations_sync = 2
