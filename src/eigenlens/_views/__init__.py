"""One reading of a result, and the views that format it."""
