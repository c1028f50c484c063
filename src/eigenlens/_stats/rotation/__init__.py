"""Components turned so that they are easier to read."""
