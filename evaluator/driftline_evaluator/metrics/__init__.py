"""The figures, each with its interval and its unknowns."""
