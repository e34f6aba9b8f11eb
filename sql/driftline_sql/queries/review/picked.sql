SELECT count() AS tasks FROM samples FINAL
WHERE picked AND started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
