"""The models that are trained on labelled sentences."""
