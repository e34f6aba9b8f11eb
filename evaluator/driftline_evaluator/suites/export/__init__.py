"""Turns failed tasks into tests."""
