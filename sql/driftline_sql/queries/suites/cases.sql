-- Deleted ones too: a proposal that was turned down is not made again.
SELECT case_id, position, source_task, record, proposed, deleted
FROM suite_cases FINAL
WHERE suite = {suite:String}
ORDER BY position, case_id
