"""Sampling, rubrics, verdicts and review."""
