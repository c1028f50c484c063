"""A reader of cells that are all in memory: a sheet, or a text file that had to be turned."""

from dataclasses import replace

from eigenlens._read.layout.grid import Grid, HeldReader
from eigenlens._read.layout.layout import find_layout
from eigenlens._read.layout.turning import turned
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.text.cell_rows import WholeTable
from eigenlens._read.text.number_parsing import JAPANESE, Style, choose_decimal

_CELLS_JUDGED = 2_000_000


def held_reader(table: WholeTable, options: ReadOptions, origin: str) -> HeldReader:
    if options.transpose:
        table, options = turned(table, options)
    rows = table.rows.filled()
    layout = find_layout(rows, options, table.where, complete=True, labelled=table.labelled)
    body = layout.body(rows, last=True)
    if (decimal := table.decimal) is None:
        positions = layout.positions[layout.numeric]
        width = max(1, len(positions))
        cells = layout.bare(body[:: 1 + len(body) * width // _CELLS_JUDGED]).columns(positions)
        japanese = bool(table.rows.cells.head(10_000).str.contains(JAPANESE).any())
        decimal = choose_decimal(cells, width, table.separator, japanese=japanese)
    style = Style(decimal, options.na_values, options.below_limit, bool(options.decimal))
    grid = Grid(table.where, layout, style, table.separator is None, table.turned_from)
    schema = grid.schema(origin, len(body), table.facts, layout.n_footnotes(rows, body))
    return HeldReader(grid, grid.check(body), replace(schema, sheet=table.sheet))
