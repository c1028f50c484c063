"""Which rows and columns are variables, labels, totals, codes or gaps."""
