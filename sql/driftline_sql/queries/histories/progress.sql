-- How far each stored transcript goes.
SELECT session_id, agent_key, user, finished, length(message_times) AS messages,
    arrayReduce('max', message_times) AS last_time
FROM transcripts FINAL
WHERE session_id IN {keys:Array(String)}
