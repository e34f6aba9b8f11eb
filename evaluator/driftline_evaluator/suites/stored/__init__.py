"""Suites, runs and business figures in the store."""
