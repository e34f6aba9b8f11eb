"""What a release has to meet, and the verdict on a run."""
