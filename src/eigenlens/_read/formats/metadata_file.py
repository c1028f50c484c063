"""A file that describes the rows of another. Unlike a table to analyse, it need hold no numbers."""

from dataclasses import replace

import numpy as np

from eigenlens._read.batching import FileReader
from eigenlens._read.layout.grid import Grid, HeldReader
from eigenlens._read.layout.held_table import held_reader, number_style
from eigenlens._read.layout.layout import NoTableError, plain_layout
from eigenlens._read.layout.whole_table import WholeTable
from eigenlens._read.read_options import Reading
from eigenlens._text import say
from eigenlens._text.errors import InputError


def open_metadata(table: WholeTable, origin: str) -> FileReader:
    """The usual layout rules go by the numbers, so they serve only where most columns hold some."""
    rows = table.rows.filled()
    n_filled = rows.total((rows.cells != "").to_numpy())
    if len(rows) < 2:
        raise NoTableError(say("files.no_rows", where=table.where))
    is_full = n_filled >= max(min(2, n_filled.max()), np.median(n_filled) - 1)
    rows = rows[int(is_full.argmax()) : np.flatnonzero(n_filled >= min(2, n_filled.max()))[-1] + 1]
    width = int(np.bincount(rows.counts[1:], minlength=1).argmax())
    layout = plain_layout(rows, width, table.where)
    if 2 * layout.numeric.sum() > len(layout.names):
        try:
            reader = held_reader(table, Reading(), origin)
        except InputError:
            pass
        else:
            if reader.schema.named:
                reader.schema = replace(reader.schema, notes=reader.schema.notes[:1])
                return reader
    body = rows[1:]
    grid = Grid(table.where, layout, number_style(table, layout, body, Reading()), table.separator is None)
    return HeldReader(grid, grid.check(body), grid.schema(origin, len(body), table.facts))
