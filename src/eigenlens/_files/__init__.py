"""A file's layout and cells in; tables out."""
