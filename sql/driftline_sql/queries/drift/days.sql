SELECT day, tasks, decided FROM drift_days FINAL ORDER BY day
