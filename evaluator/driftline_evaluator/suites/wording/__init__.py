"""Reads rules from plain English and Chinese."""
