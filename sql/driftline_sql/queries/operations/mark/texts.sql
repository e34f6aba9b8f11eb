-- Prompts and tool lists that no task outside the marked sessions has.
INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'text', cityHash64(hash) FROM texts
WHERE hash NOT IN (
    SELECT DISTINCT arrayJoin([toString(prompt_hash), toString(tools_hash)]) FROM tasks FINAL
    WHERE NOT deleted AND cityHash64(session_id) NOT IN (
        -- include: operations/mark/of_sessions
    )
)
