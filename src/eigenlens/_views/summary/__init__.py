"""One reading of a result, which the terminal, the workbook, the figures and the pages only format."""
