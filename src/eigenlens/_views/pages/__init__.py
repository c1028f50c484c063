"""Documents as plain data, and their rendering as HTML or text."""
