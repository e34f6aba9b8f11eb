-- The cases of stored eval sets. Read with FINAL and NOT deleted.
-- shard by: suite
CREATE TABLE IF NOT EXISTS suite_cases (
    suite String,
    case_id String,
    position UInt32,
    question String CODEC(ZSTD(3)),
    category String,
    -- The session that the case was made from, if any.
    session_id String,
    source_task String,
    -- The case as JSON, with the fields of an exported line.
    record String CODEC(ZSTD(6)),
    -- Proposed from traffic, and not run until someone accepts it.
    proposed Bool,
    deleted Bool,
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (suite, case_id)
SETTINGS index_granularity = 256;

-- shard by: id
CREATE TABLE IF NOT EXISTS suite_runs (
    id String,
    suite String,
    time DateTime64(3, 'UTC'),
    passed UInt32,
    failed UInt32,
    -- JSON of driftline_evaluator.suites.running.results.Run, without its cases.
    run String CODEC(ZSTD(6))
)
ENGINE = ReplacingMergeTree
ORDER BY id
SETTINGS index_granularity = 256;

-- A row a case, so that forgetting a session takes only its own cases out of a run.
-- shard by: run_id
CREATE TABLE IF NOT EXISTS suite_results (
    run_id String,
    position UInt32,
    session_id String,
    result String CODEC(ZSTD(6))
)
ENGINE = ReplacingMergeTree
ORDER BY (run_id, position)
SETTINGS index_granularity = 256;

-- Figures that the business supplies.
-- shard by: name
CREATE TABLE IF NOT EXISTS kpis (
    name String,
    app String,
    time DateTime64(3, 'UTC'),
    value Float64,
    note String,
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (name, app, time);
