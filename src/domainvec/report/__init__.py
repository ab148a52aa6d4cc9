"""Tables, figures, the page, provenance."""
