"""Word vectors on disk: a study's own spaces, and the formats of other tools."""
