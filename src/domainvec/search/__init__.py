"""The index, `SearchIndex`, and judging search."""
