"""Each module here declares operations, and is found by its presence."""
