"""The questions asked of a finished analysis, one module each. Numbers only."""
