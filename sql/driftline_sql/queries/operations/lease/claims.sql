SELECT holder, until > now64(3, 'UTC') AS live, version FROM leases FINAL WHERE name = {name:String}
