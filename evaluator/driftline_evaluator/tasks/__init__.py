"""Cuts a session into tasks and counts what happened in each."""
