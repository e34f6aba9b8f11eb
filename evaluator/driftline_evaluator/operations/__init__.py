"""Retention, forgetting, backup and diagnosis."""
