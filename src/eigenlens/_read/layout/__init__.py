"""Where the table lies among the rows of a text file or a sheet."""
