"""What a finished fit has to say about its table and its answer."""
