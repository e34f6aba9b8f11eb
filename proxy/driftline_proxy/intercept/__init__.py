"""HTTPS_PROXY mode, for programs whose base URL cannot be changed."""
