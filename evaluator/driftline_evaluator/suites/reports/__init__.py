"""A run as HTML, Markdown, JUnit XML and JSON."""
