-- Each version of each Skill that was found in a Skill folder. Read with FINAL.
-- shard by: name
CREATE TABLE IF NOT EXISTS skills (
    app LowCardinality(String),
    name String,
    -- A hash of the machine and the folder where it was found.
    origin String,
    -- A hash of its SKILL.md.
    skill_version String,
    -- The working folder that it belongs to; empty where it applies everywhere.
    workspace String,
    description String CODEC(ZSTD(3)),
    instructions String CODEC(ZSTD(6)),
    since DateTime64(3, 'UTC'),
    installed Bool,
    version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (app, name, origin, skill_version);
