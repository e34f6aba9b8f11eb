-- Claims of the processes that share a server. See driftline_evaluator.operations.lease.
-- shard by: name
CREATE TABLE IF NOT EXISTS leases (
    name LowCardinality(String),
    holder String,
    until DateTime64(3, 'UTC'),
    version UInt64,
    added DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (name, holder)
TTL added + INTERVAL 1 DAY;

-- Hashes of the keys that a deletion under way is about, so that its statements name nobody.
-- shard by: key
CREATE TABLE IF NOT EXISTS marks (
    run UInt64,
    kind LowCardinality(String),
    key UInt64,
    added DateTime('UTC') DEFAULT now() CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree
PARTITION BY run
ORDER BY (kind, key)
TTL added + INTERVAL 7 DAY;

-- Sessions whose text retention has removed, and when each had last been active. Their figures remain.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS expired_sessions (
    session_id String CODEC(ZSTD(3)),
    last DateTime64(3, 'UTC') CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(last)
ORDER BY session_id;
