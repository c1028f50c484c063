"""One interactive page about a result: its numbers from Python, and the scripts that draw them."""
