"""The Claude Code hook and the OpenCode plugin: what they report, and how they are installed."""
