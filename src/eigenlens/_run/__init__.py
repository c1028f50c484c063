"""From data and options, through each stage in turn, to a result."""
