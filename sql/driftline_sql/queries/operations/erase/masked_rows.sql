ALTER TABLE {table:Identifier} APPLY DELETED MASK SETTINGS mutations_sync = 2
