SELECT id, suite, case_id, question, answer, criterion, passed, reviewer, note, time
FROM review_cases FINAL
WHERE passed IS NULL OR NOT {waiting:Bool}
ORDER BY time DESC, suite, case_id
LIMIT {limit:UInt32} OFFSET {offset:UInt32}
