"""Labelled sentences and their folds."""
