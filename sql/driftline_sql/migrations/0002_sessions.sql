-- Which session and task each call belongs to, and the keys by which a later call can find it.
-- shard by: call_id
CREATE TABLE IF NOT EXISTS call_links (
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    call_id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    task_id String CODEC(ZSTD(3)),
    role LowCardinality(String),
    agent_key String CODEC(ZSTD(3)),
    predecessor String CODEC(ZSTD(3)),
    -- How it got its session: see driftline_evaluator.sessions.clues.Basis.
    basis LowCardinality(String),
    claimed Bool,
    -- The keys under which another call can still find it.
    offers Array(UInt64) CODEC(ZSTD(3)),
    version UInt64 CODEC(Delta, ZSTD(3)),
    INDEX by_offer offers TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(time)
ORDER BY (time, call_id)
SETTINGS index_granularity = 2048;

-- When each session ran, which narrows every look-up by session to a range of the time-ordered tables.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS session_spans (
    session_id String CODEC(ZSTD(3)),
    first SimpleAggregateFunction(min, DateTime64(3, 'UTC')) CODEC(ZSTD(3)),
    last SimpleAggregateFunction(max, DateTime64(3, 'UTC')) CODEC(ZSTD(3))
)
ENGINE = AggregatingMergeTree
ORDER BY session_id
SETTINGS index_granularity = 1024;

-- Imported calls that the proxy recorded too.
-- shard by: call_id
CREATE TABLE IF NOT EXISTS duplicate_calls (call_id String)
ENGINE = ReplacingMergeTree
ORDER BY call_id;
