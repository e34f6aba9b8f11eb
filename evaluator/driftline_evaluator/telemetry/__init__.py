"""Fitting beside other tools: OpenTelemetry spans in and out, Prometheus metrics, and logs."""
