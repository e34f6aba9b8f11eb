CREATE TABLE IF NOT EXISTS migrations (name String, applied_at DateTime64(3, 'UTC'))
ENGINE = ReplacingMergeTree
ORDER BY name
