"""The blend and its rivals, from a few labels."""
