"""Files to documents and tables: archives, formats, downloads, the crawler."""
