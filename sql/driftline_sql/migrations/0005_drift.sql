-- A block is a quarter of a day in the configured zone, counted from 1970. A day is summed as a whole,
-- and only the rows that carry its version in drift_days count.
-- shard by: day
CREATE TABLE IF NOT EXISTS drift_days (day Int32, tasks UInt64, decided UInt64, version UInt64)
ENGINE = ReplacingMergeTree(version)
ORDER BY day;

-- Each figure's sums, as driftline_evaluator.stats.sums.Sums names them, and those of its bounded score.
-- shard by: block
CREATE TABLE IF NOT EXISTS drift_sums (
    metric LowCardinality(String),
    block Int32 CODEC(Delta, ZSTD(3)),
    asset LowCardinality(String),
    app LowCardinality(String),
    category LowCardinality(String),
    model LowCardinality(String),
    -- What measured it, such as a judge and its rubric. Only values from the same one are compared.
    instrument LowCardinality(String),
    n UInt32 CODEC(ZSTD(3)),
    weight Float64 CODEC(ZSTD(3)),
    total Float64 CODEC(ZSTD(3)),
    squares Float64 CODEC(ZSTD(3)),
    weight_squares Float64 CODEC(ZSTD(3)),
    sessions UInt32 CODEC(ZSTD(3)),
    session_ww Float64 CODEC(ZSTD(3)),
    session_wt Float64 CODEC(ZSTD(3)),
    session_tt Float64 CODEC(ZSTD(3)),
    score Float64 CODEC(ZSTD(3)),
    score_wt Float64 CODEC(ZSTD(3)),
    score_tt Float64 CODEC(ZSTD(3)),
    version UInt64 CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (metric, block, asset, app, category, model, instrument);

-- How many tasks had each model, prompt, tool list, release, judge or retrieved passage.
-- shard by: block
CREATE TABLE IF NOT EXISTS drift_traits (
    block Int32 CODEC(Delta, ZSTD(3)),
    app LowCardinality(String),
    trait LowCardinality(String),
    value String CODEC(ZSTD(3)),
    tasks UInt32 CODEC(ZSTD(3)),
    first DateTime64(3, 'UTC') CODEC(ZSTD(3)),
    version UInt64 CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (block, app, trait, value);

-- A topic's words are common to several sessions, and never change once it is founded.
-- shard by: id
CREATE TABLE IF NOT EXISTS topics (
    id UInt32,
    -- Shared by the topics that were founded together.
    generation UInt32,
    name String,
    words Array(String),
    weights Array(Float64),
    threshold Float64
)
ENGINE = ReplacingMergeTree
ORDER BY id;

-- The topic of the first task of a sample of sessions; 0 is none.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS task_topics (
    started DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    task_id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    app LowCardinality(String),
    topic UInt32 CODEC(ZSTD(3)),
    -- How many sessions it stands for.
    weight Float32 CODEC(ZSTD(3)),
    version UInt64 CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (started, task_id);

-- shard by: id
CREATE TABLE IF NOT EXISTS alerts (
    id String,
    -- JSON of driftline_evaluator.drift.alert.Alert.
    alert String CODEC(ZSTD(3)),
    -- JSON of the detector's state for it; empty for an alert that a rule raised.
    incident String CODEC(ZSTD(3)),
    -- History that arrived later showed that there was nothing to report.
    withdrawn Bool,
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY id;

-- One row for each piece of news and each receiver, which is known by a hash: its URL holds a secret.
-- shard by: alert_id
CREATE TABLE IF NOT EXISTS notifications (
    alert_id String,
    news String,
    receiver String,
    sent Bool,
    attempts UInt32,
    error String,
    time DateTime64(3, 'UTC'),
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (alert_id, news, receiver)
SETTINGS fsync_after_insert = 1;
