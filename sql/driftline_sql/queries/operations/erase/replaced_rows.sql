OPTIMIZE TABLE {table:Identifier} FINAL SETTINGS alter_sync = 2
