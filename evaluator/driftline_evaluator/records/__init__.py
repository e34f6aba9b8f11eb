"""Writing and reading calls and transcripts, with each message stored once."""
