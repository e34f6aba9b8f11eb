-- One decision for each task that the sampler has seen, picked or not. Read with FINAL.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS samples (
    task_id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    started DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    chance Float64 CODEC(ZSTD(3)),
    picked Bool,
    version UInt64 CODEC(Delta, ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (started, task_id)
SETTINGS index_granularity = 2048;

-- Picked tasks, and whether each has been judged as it now stands.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS judge_queue (
    task_id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    digest String CODEC(ZSTD(3)),
    done Bool,
    attempts UInt8,
    version UInt64 CODEC(Delta, ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY task_id;

-- The latest verdict on each question about a task, without any text. Read with FINAL.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS verdicts (
    rubric LowCardinality(String),
    task_id String CODEC(ZSTD(3)),
    -- An asset's name or a message's number; empty where the rubric is about the whole task.
    subject String CODEC(ZSTD(3)),
    id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    started DateTime64(3, 'UTC') CODEC(ZSTD(3)),
    digest String CODEC(ZSTD(3)),
    rubric_version LowCardinality(String),
    judge_model LowCardinality(String),
    -- decided, unknown or not_applicable.
    status LowCardinality(String),
    -- From 0 to 1, and 1 is good: pass or fail, (level - 1) / 4, or the supported share of claims.
    value Nullable(Float64),
    passed Nullable(Bool),
    cause LowCardinality(String),
    confidence Nullable(Float64),
    claims_supported UInt32,
    claims_decided UInt32,
    same_family Bool,
    time DateTime64(3, 'UTC') CODEC(ZSTD(3)),
    version UInt64 CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (rubric, task_id, subject);

-- What is behind every verdict ever given. An id is a hash of content, rubric version and judge,
-- so this is the cache too.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS verdict_details (
    id String,
    task_id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    reason String CODEC(ZSTD(3)),
    -- JSON of driftline_evaluator.judge.verdicts.Verdict: evidence, claims, prompts, raw replies, cost.
    verdict String CODEC(ZSTD(6)),
    time DateTime64(3, 'UTC') CODEC(ZSTD(3)),
    version UInt64 CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (id, task_id)
SETTINGS index_granularity = 64;

-- Each reviewer's latest judgement of each question about a task. Read through review/settled_labels.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS labels (
    rubric LowCardinality(String),
    task_id String,
    subject String,
    reviewer LowCardinality(String),
    session_id String,
    started DateTime64(3, 'UTC'),
    digest String,
    -- As in verdicts. Null takes a label back.
    value Nullable(Float64),
    passed Nullable(Bool),
    -- Drawn at random, with a chance in proportion to `chance`; otherwise hand-picked, and `chance` is 0.
    random Bool,
    chance Float64,
    note String,
    time DateTime64(3, 'UTC'),
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (rubric, task_id, subject, reviewer);

-- Cases of an eval set that only a person can decide, and the decision.
-- shard by: id
CREATE TABLE IF NOT EXISTS review_cases (
    id String,
    session_id String,
    suite String,
    case_id String,
    question String,
    answer String,
    criterion String,
    passed Nullable(Bool),
    reviewer String,
    note String,
    time DateTime64(3, 'UTC'),
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY id;

-- What the judges were paid, for the daily budgets.
-- shard by: id
CREATE TABLE IF NOT EXISTS judge_spend (
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    id UInt64 CODEC(Delta, ZSTD(3)),
    judge_model LowCardinality(String),
    tasks UInt32,
    calls UInt32,
    unpriced_calls UInt32,
    cost Float64,
    currency LowCardinality(String)
)
ENGINE = ReplacingMergeTree
ORDER BY (time, id);

-- The text of every version of every rubric.
-- shard by: rubric
CREATE TABLE IF NOT EXISTS rubric_versions (rubric String, rubric_version String, text String)
ENGINE = ReplacingMergeTree
ORDER BY (rubric, rubric_version);

-- The audit trail, from which the active rubrics and judges follow. Rows are only added.
-- shard by: rubric
CREATE TABLE IF NOT EXISTS rubric_events (
    id UInt64,
    time DateTime64(3, 'UTC'),
    action LowCardinality(String),
    -- A rubric's name and version, or `judge` and a model.
    rubric String,
    rubric_version String,
    actor String,
    note String,
    detail String
)
ENGINE = ReplacingMergeTree
ORDER BY id;
