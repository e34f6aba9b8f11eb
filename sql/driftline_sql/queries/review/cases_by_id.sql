SELECT id, suite, case_id, question, answer, criterion, passed, reviewer, note, time
FROM review_cases FINAL
WHERE id IN {keys:Array(String)}
