"""Joins calls into sessions, and puts a session's messages together."""
