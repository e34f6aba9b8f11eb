-- Unlike DELETE FROM, this writes the parts again without the rows.
ALTER TABLE {table:Identifier} DELETE WHERE
-- include: operations/erase/is_marked
SETTINGS mutations_sync = 2
