"""One module for each way to get a centre and S, and from them a solution."""
