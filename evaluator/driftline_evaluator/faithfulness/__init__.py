"""The model-free screen for claims that the context does not support."""
