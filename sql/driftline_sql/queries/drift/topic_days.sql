-- Each day's sampled questions: those of one topic, and all the others.
SELECT
    intDiv(block, 4) AS day, if(toString(topic) = {topic:String}, {topic:String}, '') AS part,
    [toFloat64(count()), sum(weight), sum(weight * weight)] AS counts
FROM (
    -- include: drift/sampled_topics
)
GROUP BY day, part
