"""Turns an incident into an alert: its figures, its slices, its likely causes and examples."""
