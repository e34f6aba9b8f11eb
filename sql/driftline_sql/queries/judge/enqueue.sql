-- Picked tasks that are new or have grown; those refused, or left unknown by a former judge; with `again`, all.
INSERT INTO judge_queue (task_id, session_id, digest, done, attempts, version)
SELECT id, session_id, digest, false, 0, {version:UInt64}
FROM (
    -- include: judge/changed
)
WHERE finished AND id IN (SELECT task_id FROM samples FINAL WHERE picked) AND (
    {again:Bool}
    OR (id, digest) NOT IN (SELECT task_id, digest FROM judge_queue FINAL)
    OR id IN (
        SELECT task_id FROM verdicts FINAL
        WHERE {explicit:Bool} AND status = 'unknown'
            AND (cause = 'request_refused' OR NOT has({models:Array(String)}, judge_model))
    )
)
