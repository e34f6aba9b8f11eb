SELECT 1 FROM {table:Identifier} WHERE
-- include: operations/erase/is_marked
LIMIT 1
