-- What was recorded. Everything else can be rebuilt from these tables, apart from verdicts and labels.

-- A message, system prompt, tool list or request envelope, as masked JSON, once per app.
-- It is written again on each day that it is used, so last_used tells when no kept call needs it.
-- shard by: hash
CREATE TABLE IF NOT EXISTS bodies (
    app LowCardinality(String),
    hash FixedString(32) CODEC(ZSTD(3)),
    body String CODEC(ZSTD(6)),
    last_used Date CODEC(ZSTD(3))
)
ENGINE = ReplacingMergeTree(last_used)
ORDER BY (app, hash)
SETTINGS index_granularity = 512, fsync_after_insert = 1;

-- shard by: id
CREATE TABLE IF NOT EXISTS calls (
    id String CODEC(ZSTD(3)),
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    kind LowCardinality(String),
    source LowCardinality(String),
    dialect LowCardinality(String),
    operation LowCardinality(String),
    app LowCardinality(String),
    provider LowCardinality(String),
    method LowCardinality(String),
    url String CODEC(ZSTD(3)),
    status Nullable(UInt16) CODEC(ZSTD(3)),
    stream Bool CODEC(ZSTD(3)),
    ending LowCardinality(String),
    truncated Bool,
    error String CODEC(ZSTD(3)),
    error_type LowCardinality(String),
    decode_error String CODEC(ZSTD(3)),
    model LowCardinality(String),
    requested_model LowCardinality(String),
    fingerprint LowCardinality(String),
    finish_reason LowCardinality(String),
    tool LowCardinality(String),
    duration_ms Nullable(Float32) CODEC(ZSTD(3)),
    first_token_ms Nullable(Float32) CODEC(ZSTD(3)),
    input_tokens Nullable(UInt32) CODEC(ZSTD(3)),
    cached_tokens Nullable(UInt32) CODEC(ZSTD(3)),
    cache_write_tokens Nullable(UInt32) CODEC(ZSTD(3)),
    output_tokens Nullable(UInt32) CODEC(ZSTD(3)),
    reasoning_tokens Nullable(UInt32) CODEC(ZSTD(3)),
    cost Nullable(Float64) CODEC(ZSTD(3)),
    response_id String CODEC(ZSTD(3)),
    previous_response_id String CODEC(ZSTD(3)),
    attempt UInt8,
    caller String CODEC(ZSTD(3)),
    user String CODEC(ZSTD(3)),
    category LowCardinality(String),
    release LowCardinality(String),
    session_key String CODEC(ZSTD(3)),
    task_key String CODEC(ZSTD(3)),
    agent_key String CODEC(ZSTD(3)),
    -- Hashes of bodies. The history is folded, so its length grows with the log of the conversation's.
    envelope String CODEC(ZSTD(3)),
    system String CODEC(ZSTD(3)),
    tools String CODEC(ZSTD(3)),
    history Array(FixedString(32)) CODEC(ZSTD(3)),
    reply Array(FixedString(32)) CODEC(ZSTD(3)),
    raw String CODEC(ZSTD(3)),
    -- Keyed hashes of the unmasked conversation, which join calls into sessions.
    link_keys Array(UInt64) CODEC(ZSTD(3)),
    version UInt64 CODEC(Delta, ZSTD(3)),
    INDEX by_version version TYPE minmax GRANULARITY 1,
    INDEX by_id id TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_session_key session_key TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_task_key task_key TYPE bloom_filter(0.001) GRANULARITY 1,
    INDEX by_response_id response_id TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(time)
ORDER BY (time, id)
SETTINGS index_granularity = 2048, fsync_after_insert = 1;

-- Conversations that arrived whole. Their calls are in `calls` too.
-- shard by: session_id
CREATE TABLE IF NOT EXISTS transcripts (
    session_id String,
    agent_key String,
    app LowCardinality(String),
    source LowCardinality(String),
    source_id String CODEC(ZSTD(3)),
    time DateTime64(3, 'UTC'),
    parent_tool_call_id String,
    user String,
    category LowCardinality(String),
    release LowCardinality(String),
    workspace String CODEC(ZSTD(3)),
    success Nullable(Bool),
    finished Bool,
    tools String CODEC(ZSTD(3)),
    history Array(FixedString(32)) CODEC(ZSTD(3)),
    message_times Array(Nullable(DateTime64(3, 'UTC'))) CODEC(ZSTD(3)),
    call_ids Array(String) CODEC(ZSTD(3)),
    call_times Array(DateTime64(3, 'UTC')) CODEC(ZSTD(3)),
    reply_indexes Array(UInt32) CODEC(ZSTD(3)),
    digest String,
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (session_id, agent_key)
SETTINGS index_granularity = 512, fsync_after_insert = 1;

-- What applications report about their tasks. session_id is empty until the event has found its session.
-- shard by: id
CREATE TABLE IF NOT EXISTS events (
    id String,
    kind LowCardinality(String),
    time DateTime64(3, 'UTC'),
    value Nullable(Bool),
    note String CODEC(ZSTD(3)),
    app LowCardinality(String),
    session_key String,
    task_id String,
    response_id String,
    session_id String,
    version UInt64,
    INDEX by_session session_id TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
ORDER BY id
SETTINGS index_granularity = 2048, fsync_after_insert = 1;

-- Work that one stage leaves for the next, so that a pass costs what is new and a crash loses none.
-- shard by: id
CREATE TABLE IF NOT EXISTS work (
    topic LowCardinality(String),
    id UInt64 CODEC(Delta, ZSTD(3)),
    payload String CODEC(ZSTD(3)),
    done UInt8,
    added DateTime('UTC') DEFAULT now() CODEC(Delta, ZSTD(3))
)
ENGINE = ReplacingMergeTree(done)
ORDER BY (topic, id)
TTL added + INTERVAL 1 DAY DELETE WHERE done = 1
SETTINGS fsync_after_insert = 1;

-- Small named values: cursors, counters, the time of a job's last run.
-- shard by: name
CREATE TABLE IF NOT EXISTS state (name String, value String CODEC(ZSTD(3)), version UInt64)
ENGINE = ReplacingMergeTree(version)
ORDER BY name;
