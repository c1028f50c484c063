"""Arrays in, arrays out: moments, solvers, rank and signs. Nothing here knows a name or a frame."""
