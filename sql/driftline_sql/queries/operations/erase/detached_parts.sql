SELECT path FROM system.detached_parts WHERE database = {database:String}
