-- A body that has been used again since it was marked has a later row, which stays.
ALTER TABLE bodies DELETE
WHERE last_used < toDate32({before:DateTime64(3, 'UTC')})
    AND cityHash64(app, toString(hash)) IN (SELECT key FROM marks WHERE run = {run:UInt64} AND kind = 'body')
SETTINGS mutations_sync = 2
