SELECT * FROM skills FINAL ORDER BY app, name, since
