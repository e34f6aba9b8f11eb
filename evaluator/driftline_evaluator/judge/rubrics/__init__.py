"""Rubric files, their versions, and the path by which one becomes active."""
