"""A reader with a selection of its rows and columns, and the passes over them."""
