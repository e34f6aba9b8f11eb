INSERT INTO marks (run, kind, key)
SELECT {run:UInt64}, 'review_case', cityHash64(id) FROM review_cases
WHERE case_id IN (
    SELECT case_id FROM (
        SELECT case_id, session_id FROM suite_cases
        UNION ALL
        SELECT JSONExtractString(result, 'id') AS case_id, session_id FROM suite_results
    )
    WHERE cityHash64(session_id) IN (
        -- include: operations/mark/of_sessions
    )
) AND question IN (
    SELECT question FROM (
        SELECT question, session_id FROM suite_cases
        UNION ALL
        SELECT JSONExtractString(result, 'question') AS question, session_id FROM suite_results
    )
    WHERE cityHash64(session_id) IN (
        -- include: operations/mark/of_sessions
    )
)
