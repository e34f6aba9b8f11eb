"""Each module here lists scheduled jobs in JOBS, and is found by its presence."""
