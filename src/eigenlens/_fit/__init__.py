"""A fit, the ways to estimate it, its file and its two public faces."""
