"""Our classifiers and their rivals, from a few labels."""
