"""The checks of `driftline doctor`."""
