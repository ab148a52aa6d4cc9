"""Training a classifier on labels: the blend, the student and `TextClassifier`."""
