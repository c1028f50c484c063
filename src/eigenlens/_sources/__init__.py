"""One reader per kind of input, and the selection that turns any of them into rows for the engine."""
