"""Eval sets: their cases, and the files that hold them."""
