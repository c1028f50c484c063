"""``transpose=True``: a file with a variable per line, turned so that each line holds a case."""

from dataclasses import replace

import numpy as np
import polars as pl

from eigenlens._engine import memory
from eigenlens._errors import InputError
from eigenlens._files.batching import joined
from eigenlens._files.cell_rows import CellRows
from eigenlens._files.identifiers import UNNAMED, distinct, is_axis, is_id_name
from eigenlens._files.input_file import InputFile
from eigenlens._files.layout import NoTableError, find_layout, usual_width
from eigenlens._files.number_parsing import NUMBER, WORD, classify
from eigenlens._files.orientation import labels_name_variables
from eigenlens._files.pandas_metadata import PandasMetadata
from eigenlens._files.read_options import Options
from eigenlens._files.remarks import opens_remark
from eigenlens._files.typed_columns import TypedReader
from eigenlens._files.whole_table import WholeTable
from eigenlens._notes import Note
from eigenlens._tabular import Reader
from eigenlens._text import say

_LINES_JUDGED = 200


def turned(table: WholeTable, options: Options) -> tuple[WholeTable, Options]:
    """The cells without titles and footnotes, turned, and the options under which to find their layout."""
    rows, header = table.rows.filled(), options.header
    if header and header > 1 and _holds_numbers(rows, header - 1):
        # No such column can hold the names, so the number is that of the line where the table starts.
        rows, header = rows[rows.lines >= header], None
    width = usual_width(rows, options, table.where)
    rows = _without_remarks(rows, width, options, table.where)
    short = np.flatnonzero(rows.counts < width)  # R's header, which has no cell above the row names
    index = rows.starts + np.arange(width)[:, None]
    index[:, short] -= 1
    cells = rows.cells.gather(index.clip(0).ravel())
    cells = cells.scatter(short, "") if len(short) else cells
    steps = np.arange(width)
    columns = CellRows(cells, steps * len(rows), np.full(width, len(rows)), steps + 1, steps < 0, False)
    first = columns.filled()
    corner, *labels = first.row(0)[:_LINES_JUDGED]
    kinds, values = classify(pl.Series(labels, dtype=pl.String))
    values = values[kinds == NUMBER]
    has_corner = not corner or classify(pl.Series([corner]))[0][0] == WORD
    # Numbers can name the variables or the cases only where the corner cell says that they do.
    is_key = not corner or is_id_name(corner) or labels_name_variables(corner, labels, values)
    if header is None and has_corner and 2 * len(values) > len(labels) and (is_key or is_axis(values)):
        header = int(first.lines[0])
    labelled = has_corner and (is_key or _has_header(rows, options, table.where))
    facts = (*table.facts, say("files.read.transposed"))
    result = replace(table, rows=columns, facts=facts, turned_from=rows.lines, labelled=labelled)
    return result, replace(options, header=header)


def _holds_numbers(rows: CellRows, position: int) -> bool:
    kinds = classify(rows[:_LINES_JUDGED].columns([position]))[0]
    return bool((kinds == NUMBER).sum() > (kinds == WORD).sum())


def _has_header(rows: CellRows, options: Options, where: str) -> bool:
    try:
        layout = find_layout(rows[:_LINES_JUDGED], replace(options, header=None), where, complete=False)
    except InputError:
        return False
    return layout.header_line == int(rows.lines[0])


def _without_remarks(rows: CellRows, width: int, options: Options, where: str) -> CellRows:
    n_filled = rows.total((rows.cells != "").to_numpy())

    def is_remark(row: int) -> bool:
        cells = rows.row(row)
        if 2 * n_filled[row] > max(width, 3) and abs(len(cells) - width) <= 1:
            return False
        has_values = NUMBER in classify(pl.Series(cells), options.na_values)[0]
        return not has_values or opens_remark(cells[0]) or (len(cells) != width and row < len(rows) / 2)

    start = next((row for row in range(len(rows)) if not is_remark(row)), None)
    if start is None:
        raise NoTableError(say("files.no_table", where=where))
    end = next(row for row in reversed(range(len(rows))) if not is_remark(row)) + 1
    rows = rows[start:end]
    faulty = (rows.counts != width) | rows.open_quote
    faulty[0] &= rows.counts[0] != width - 1 or rows.open_quote[0]
    if faulty.any():
        raise rows.misfit(int(faulty.argmax()), width, where)
    return rows


def turned_reader(reader: Reader, file: InputFile) -> TypedReader:
    """A table whose format stores types, with its rows as columns. Its other text has no place there."""
    schema = reader.schema
    numbers = [k for k, kind in enumerate(schema.types) if kind is not None and k not in schema.set_aside]
    if not numbers:
        raise NoTableError(say("files.no_table", where=schema.origin))
    require_memory(3.0 * schema.n_rows * len(numbers), str(schema.origin))
    whole = joined(list(reader.batches(numbers, [] if schema.label is None else [schema.label])))
    labels = whole.texts[0] if whole.texts else [None] * schema.n_rows
    names = distinct(["" if label is None else str(label) for label in labels])
    cases = pl.Series([schema.names[k] for k in numbers])
    columns = dict(zip(names, np.ascontiguousarray(whole.numbers), strict=True))
    label = distinct([*names, UNNAMED])[-1]
    frame = pl.LazyFrame({label: cases, **columns})
    result = TypedReader(file, "", frame, Options(), PandasMetadata(index=(label,)))
    note = Note(
        "layout", "info", say("files.read.note", file=file.name, facts=[say("files.read.transposed")])
    )
    result.schema = replace(result.schema, notes=(note,))
    return result


def require_memory(floats: float, file: str) -> None:
    memory.require(floats, say("files.turning", file=file), say("files.turn_it_first"))
