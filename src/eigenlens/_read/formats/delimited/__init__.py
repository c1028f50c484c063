"""CSV and its kin. `sniffing` judges the start of a file, and `text_file` reads all its rows."""
