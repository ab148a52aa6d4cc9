"""The judges: Kim's CNN, TF-IDF, and the exported model."""
