WITH leftUTF8(concat(operation, ' ', tool, ' ', requested_model), 200) AS shape
-- include: telemetry/facts
WHERE time BETWEEN {since:DateTime64(3, 'UTC')} AND {until:DateTime64(3, 'UTC')}
    AND (
        response_id IN {response_ids:Array(String)}
        OR shape IN {shapes_without_id:Array(String)}
        OR (response_id = '' AND shape IN {shapes:Array(String)})
    )
ORDER BY version
