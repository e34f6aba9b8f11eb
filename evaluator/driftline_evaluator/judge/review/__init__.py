"""What people say of the same tasks: the review queue and labels."""
