"""Tables as formatted sheets, in which a number is a number and text is never anything else."""

import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter
from numpy.typing import NDArray
from rich.cells import cell_len

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._write.front_sheet import Front, as_plain_text, write_charts, write_sentences
from eigenlens._write.tables import is_blank

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_NAME, _LONGEST_CELL = 1_048_576, 16_384, 31, 32_767
_Columns = Sequence[tuple[str, NDArray[Any]]]


def write_sheets(draft: Path, sheets: Mapping[str, Any], shown: str, front: Front | None = None) -> None:
    """``shown`` is the path for messages."""
    with tempfile.TemporaryDirectory(prefix="eigenlens-", ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            if front:
                write_sentences(book, book.add_worksheet(front.name), front)
            for name, table in sheets.items():
                _Sheet(book, name, shown).write(_chunks(table))
            if front:
                write_charts(book, book.worksheets()[0], front)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from error
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def check_fits(shown: str, sheet: str, n_rows: int, n_columns: int) -> None:
    """``n_rows`` is without the header; ``n_columns`` is with the labels."""
    if n_rows >= _MOST_ROWS or n_columns > _MOST_COLUMNS:
        raise InputError(say("write.sheet_full", path=shown, sheet=sheet))


def _chunks(table: Any) -> Iterator[_Columns]:
    if not hasattr(table, "iloc"):
        yield from (list(chunk.items()) for chunk in table)
        return
    index = table.index
    levels = [(name, index.get_level_values(level)) for level, name in enumerate(index.names)]
    yield [("" if name is None else str(name), cells.to_numpy()) for name, cells in [*levels, *table.items()]]


class _Sheet:
    def __init__(self, book: Any, name: str, shown: str) -> None:
        self._book, self._shown, self._name = book, shown, name
        self._sheet = book.add_worksheet(_sheet_name(name, [sheet.name for sheet in book.worksheets()]))

    def write(self, chunks: Iterable[_Columns]) -> None:
        row = 0
        for columns in chunks:
            arrays = [np.asanyarray(values) for _, values in columns]
            check_fits(self._shown, self._name, max(row - 1, 0) + len(arrays[0]), len(arrays))
            if not row:
                self._head([name for name, _ in columns], arrays)
                row = 1
            for cells in zip(*(a.tolist() if a.dtype.kind != "M" else a for a in arrays), strict=True):
                for column, cell in enumerate(cells):
                    self._cell(row, column, cell)
                row += 1

    def _head(self, names: Sequence[str], arrays: Sequence[NDArray[Any]]) -> None:
        heading = {"bold": True, "bottom": 1, "bg_color": "#EEF2F7"}
        left, right = (self._book.add_format(heading | {"align": side}) for side in ("left", "right"))
        formats = {
            code: self._book.add_format({"num_format": code}) for code in ("0.0000", "0.000E+00", "General")
        }
        for column, (name, values) in enumerate(zip(names, arrays, strict=True)):
            is_number = values.dtype.kind in "iuf"
            shown = [name, *([] if is_number else values[:200])]
            width = max(12, min(50, 2 + max(cell_len(str(text)[:50]) for text in shown)))
            self._sheet.set_column(column, column, width, formats[_number_format(values)])
            self._text(0, column, name, right if is_number else left)
        self._sheet.freeze_panes(1, 1)

    def _cell(self, row: int, column: int, cell: Any) -> None:
        if isinstance(cell, bool | np.bool_):
            self._sheet.write_boolean(row, column, bool(cell))
        elif _fits_a_number(cell):
            self._sheet.write_number(row, column, cell)
        elif isinstance(cell, str) or not is_blank(cell):
            self._text(row, column, str(cell))

    def _text(self, row: int, column: int, text: str, style: Any = None) -> None:
        if len(text) > _LONGEST_CELL:  # XlsxWriter would cut it without a word
            raise InputError(say("write.cell_too_long", path=self._shown, text=text, n=len(text)))
        self._sheet.write_string(row, column, as_plain_text(text), style)


def _fits_a_number(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isfinite(cell)
    return isinstance(cell, int | np.integer) and abs(int(cell)) < 10**15  # Excel keeps 15 digits


def _number_format(values: NDArray[Any]) -> str:
    if values.dtype.kind != "f":
        return "General"
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    return "0.000E+00" if 0 < largest < 0.01 or largest >= 1e6 else "0.0000"


def _sheet_name(name: str, taken: Sequence[str]) -> str:
    """``name`` as Excel allows it: short, without certain signs, and unlike the others in any case."""
    base = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name)[:_LONGEST_NAME].strip(" '") or "Sheet"
    name, number = base, 1
    while name.lower() in (other.lower() for other in taken):
        number += 1
        name = f"{base[: _LONGEST_NAME - 4]} {number}"
    return name
