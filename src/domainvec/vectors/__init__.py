"""word2vec, reading and writing vectors, alignment, combining."""
