"""Score each cell and the blend, compare them, and train the final model."""
