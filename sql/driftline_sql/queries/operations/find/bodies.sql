SELECT count() AS bodies, countIf(startsWith(toString(hash), 'm')) AS media FROM bodies
WHERE app IN {apps:Array(String)}
