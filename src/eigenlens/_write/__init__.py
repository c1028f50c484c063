"""Output files, which appear whole and never replace an input."""
