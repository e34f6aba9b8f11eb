"""The second sieve: how close an answer is to its reference."""
