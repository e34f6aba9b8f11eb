"""Each module here adds commands in `register(app)`, and imports what is heavy inside them."""
