"""The reverse proxy: what an app reaches once its base URL is changed."""
