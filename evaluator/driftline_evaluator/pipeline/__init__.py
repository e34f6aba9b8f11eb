"""Moves data from the spool to tasks."""
