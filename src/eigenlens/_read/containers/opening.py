"""The first stage: from the caller's data and the options for reading it, to a reader."""

from typing import Any

from eigenlens._options import FOR_ANY_TABLE, READING, Options
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.table import Table, read_table
from eigenlens._read.tabular import Reader


def opened(data: Any, options: Options) -> Reader:
    """A ``Table`` has been read with its options already, so they are not applied to it again."""
    reading = options.given(READING)
    if reading.keys() - FOR_ANY_TABLE and not isinstance(data, Table):
        data = read_table(data, **reading)
    return reader_for(data)
