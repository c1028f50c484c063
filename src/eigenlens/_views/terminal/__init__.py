"""A result for a person at a terminal."""
