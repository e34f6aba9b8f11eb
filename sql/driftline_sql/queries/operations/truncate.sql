TRUNCATE TABLE {table:Identifier} SYNC
