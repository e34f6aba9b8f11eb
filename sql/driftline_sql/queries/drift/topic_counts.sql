SELECT topic, groupArray(block) AS blocks, groupArray([n, w, ww]) AS counts
FROM (
    SELECT topic, block, toFloat64(count()) AS n, sum(weight) AS w, sum(weight * weight) AS ww
    FROM (
        -- include: drift/sampled_topics
    )
    GROUP BY topic, block
)
GROUP BY topic
ORDER BY topic
