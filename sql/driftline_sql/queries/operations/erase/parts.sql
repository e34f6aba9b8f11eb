SELECT table, name, active, has_lightweight_delete AS masked FROM system.parts
WHERE database = {database:String} AND (NOT active OR has_lightweight_delete)
