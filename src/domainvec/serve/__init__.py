"""What a server runs: the classifiers and the encoder, and their stored formats."""
