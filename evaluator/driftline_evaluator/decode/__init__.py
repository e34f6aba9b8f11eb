"""Pure decoders: captured bytes in, typed calls out."""
