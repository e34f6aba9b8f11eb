"""What `driftline import` shows while it runs and when it ends."""
