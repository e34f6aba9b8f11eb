-- For each key, the latest calls that offer it, those not yet continued first.
SELECT * EXCEPT (offer) FROM (
    SELECT *, offer FROM call_links FINAL
    ARRAY JOIN offers AS offer
    WHERE time BETWEEN {since:DateTime64(3, 'UTC')} AND {until:DateTime64(3, 'UTC')}
        AND indexHint(hasAny(offers, {keys:Array(UInt64)}))
        AND offer IN {keys:Array(UInt64)}
    ORDER BY claimed, time DESC
    LIMIT {most:UInt32} BY offer
)
LIMIT 1 BY call_id
