-- One row per task, as driftline_evaluator.model.tasks.Task describes it. Read with FINAL and NOT deleted.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS tasks (
    id String CODEC(ZSTD(3)),
    session_id String CODEC(ZSTD(3)),
    app LowCardinality(String),
    started DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    ended DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    first_message UInt32,
    last_message UInt32,
    digest String CODEC(ZSTD(3)),
    source LowCardinality(String),
    source_id String CODEC(ZSTD(3)),
    task_key String CODEC(ZSTD(3)),
    user String CODEC(ZSTD(3)),
    category LowCardinality(String),
    release LowCardinality(String),
    model LowCardinality(String),
    requested_model LowCardinality(String),
    fingerprint LowCardinality(String),
    question String CODEC(ZSTD(3)),
    closed Bool,
    answered Bool,
    boundary_confidence Float32,
    unclear_boundaries Array(UInt32),
    person_turns UInt32,
    interventions Array(Tuple(kind String, message UInt32, confidence Float32, seconds Nullable(Float32))),
    unclear_turns Array(UInt32),
    interrupt_markers UInt32,
    rejected_calls UInt32,
    intervention_seconds Nullable(Float32),
    retries Array(Tuple(kind String, message UInt32)),
    reworked Bool,
    reopens Bool,
    taken_over Bool,
    out_of_scope Bool,
    reported_success Nullable(Bool),
    thumbs Nullable(Bool),
    handling_seconds Nullable(Float32),
    recovery_seconds Nullable(Float32),
    recovery_cost Nullable(Float64),
    calls UInt32,
    failed_calls UInt32,
    tool_calls UInt32,
    tool_errors UInt32,
    input_tokens Nullable(UInt64),
    output_tokens Nullable(UInt64),
    cost Nullable(Float64),
    latency_ms Nullable(Float32),
    first_token_ms Nullable(Float32),
    answer_chars UInt32,
    prompt_hash LowCardinality(String),
    tools_hash LowCardinality(String),
    passage_hashes Array(UInt32) CODEC(ZSTD(3)),
    has_context Bool,
    screen_risk Nullable(Float32),
    screen_score Nullable(Float32),
    screen_verdict LowCardinality(String),
    assets Array(Tuple(
        kind String, name String, server String, version String, implicit Bool,
        uses UInt32, failures UInt32, undecided UInt32, checked UInt32, invalid UInt32, retries UInt32,
        helped UInt32, timed UInt32, total_ms Float64, reciprocal_rank Nullable(Float32),
        ndcg Nullable(Float32), messages Array(UInt32)
    )) CODEC(ZSTD(3)),
    lines_checked Bool,
    crossings Array(Tuple(line String, rule String, message UInt32, quote String)),
    deleted Bool,
    -- Microseconds since 1970 at the time of writing: `version > cursor` finds what changed.
    version UInt64 CODEC(Delta, ZSTD(3)),
    INDEX by_version version TYPE minmax GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(started)
ORDER BY (started, id)
SETTINGS index_granularity = 2048;

-- System prompt templates and tool schemas, by the hash that tasks carry, for showing what changed.
-- shard by: hash
CREATE TABLE IF NOT EXISTS texts (hash String, text String CODEC(ZSTD(6)))
ENGINE = ReplacingMergeTree
ORDER BY hash
SETTINGS index_granularity = 256;

-- A task whose work the same user had redone in a later session. Read with FINAL.
-- shard by: by_task_id
CREATE TABLE IF NOT EXISTS reworks (task_id String, by_task_id String, time DateTime64(3, 'UTC'))
ENGINE = ReplacingMergeTree
ORDER BY by_task_id;
