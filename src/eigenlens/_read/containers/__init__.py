"""One reader for each kind of Python object that holds a table."""
