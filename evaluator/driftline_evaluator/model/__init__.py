"""The typed model that every stage shares: messages, calls, transcripts and sessions."""
