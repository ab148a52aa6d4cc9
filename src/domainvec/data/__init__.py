"""What users bring: files, text and labels."""
