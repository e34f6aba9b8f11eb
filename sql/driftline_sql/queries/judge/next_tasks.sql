-- In a random order, so that what a spent budget leaves over is like the rest.
SELECT task_id, session_id, digest, attempts FROM judge_queue FINAL
WHERE NOT done AND version <= {before:UInt64}
ORDER BY attempts, sipHash64('queue', task_id)
LIMIT {limit:UInt32}
