"""Any input in; a schema and batches of cells out. Nothing here decides what a row or column is for.

Each folder imports only from those before it: ``text`` turns bytes into cells and numbers, ``layout`` finds
the table among the cells, ``formats`` reads files, ``containers`` reads Python's objects, and ``reshaping``
wraps any reader.
"""
