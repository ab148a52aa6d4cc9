"""Reading the user's files: documents, tables, labels, pretrained vectors, downloads and crawls."""
