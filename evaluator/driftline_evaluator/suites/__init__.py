"""Exported tests, eval sets and the acceptance contract."""
