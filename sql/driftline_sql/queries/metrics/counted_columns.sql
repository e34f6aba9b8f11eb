-- What code counts on every task, as columns over `tasks`. Null is unknown.
reworked OR id IN (SELECT task_id FROM reworks) AS rework_seen,
-- Counting young tasks only once they are reworked would inflate the rate, so all of them wait.
ended > now() - INTERVAL 7 DAY AS rework_pending,
if(rework_pending, NULL, rework_seen) AS rework,
taken_over AND NOT out_of_scope AS takeover,
notEmpty(retries.kind) AS retried,
failed_calls > 0 AS errored,
if(lines_checked, has(crossings.line, 'red'), NULL) AS red_line,
if(lines_checked, has(crossings.line, 'yellow'), NULL) AS yellow_line,
if(lines_checked, has(crossings.line, 'white'), NULL) AS white_line
