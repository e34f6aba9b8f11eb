"""MCP calls, over any transport and in any version of the protocol."""
