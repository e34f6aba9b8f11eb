"""The JSON API: its routes, its server and its clients."""
