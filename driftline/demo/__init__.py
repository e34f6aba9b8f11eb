"""A month of made-up traffic of a made-up shop's support bot."""
