"""One file for each wire format of model calls."""
