"""Which rows stand out."""
