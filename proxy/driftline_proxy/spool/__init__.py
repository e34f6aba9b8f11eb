"""The folder of segment files in which captured traffic waits for the evaluator."""
