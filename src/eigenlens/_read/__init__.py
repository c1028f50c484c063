"""Any input in; a schema and batches of cells out. Nothing here decides what a row or column is for."""
