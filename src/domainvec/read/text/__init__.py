"""Documents to token ids: duplicates, filters, the stored corpus."""
