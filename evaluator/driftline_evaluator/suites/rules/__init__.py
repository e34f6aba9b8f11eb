"""The first sieve: checks that need no model."""
