ALTER TABLE {table:Identifier} UPDATE {text:Identifier} = {replacement:String}
WHERE {text:Identifier} NOT IN ('', {replacement:String}) AND
-- include: operations/erase/is_marked
SETTINGS mutations_sync = 2
