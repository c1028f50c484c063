"""From the bytes of a text file to its cells and numbers."""
