"""Named groups of like questions, found without a model."""
