"""Asks a target each case and sieves its answers."""
