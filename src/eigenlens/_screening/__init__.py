"""What is pointed out about a table and its fit: totals, codes, counters, doubtful components."""
