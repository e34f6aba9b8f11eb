ALTER TABLE {table:Identifier} DELETE WHERE {column:Identifier} < {first_kept:Int32} SETTINGS mutations_sync = 2
