"""Documents to token ids: the tokeniser, duplicates, filters, the stored corpus."""
