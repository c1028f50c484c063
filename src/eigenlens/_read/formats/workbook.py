"""Excel and OpenDocument workbooks: the first sheet that holds a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

import fastexcel
import numpy as np
import polars as pl

from eigenlens._read.batching import FileReader
from eigenlens._read.formats.identify import ZIP_DAMAGE
from eigenlens._read.formats.matrix_file import triangle_reader
from eigenlens._read.formats.workbook_parts import mended
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.layout.held_table import held_reader
from eigenlens._read.layout.layout import NoTableError, TriangleError
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.text.cell_rows import CellRows, WholeTable
from eigenlens._read.text.number_parsing import choose_decimal
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.hints import suggestion
from eigenlens._text.remedies import remedy

_DAMAGE = (fastexcel.FastExcelError, *ZIP_DAMAGE, EOFError, KeyError, SyntaxError)


class Workbook:
    def __init__(self, file: InputFile) -> None:
        self._file = file
        with file.unchanged(), _reporting(file):
            content, self._far_cells = mended(file)
            # From bytes the format is told by the content; from a path, by a suffix that may be wrong.
            self._book = fastexcel.read_excel(content)
        self.names = self._book.sheet_names

    def visible_names(self) -> list[str]:
        with _reporting(self._file):
            return [
                name
                for name in self.names
                if name in self._far_cells or self._book.load_sheet(name, n_rows=0).visible == "visible"
            ]

    def sheets(self, options: ReadOptions) -> Iterator[WholeTable]:
        """The sheet that was asked for, or else each visible one that has cells."""
        file = self._file
        for name in self.names if options.sheet is None else [_chosen(file, self.names, options.sheet)]:
            if name in self._far_cells:
                raise InputError(say("files.far_cell", file=file.name, cell=self._far_cells[name]))
            with _reporting(file):
                sheet = _whole_sheet(file, self._book, name, options)
            if sheet:
                yield sheet


def open_workbook(file: InputFile, options: ReadOptions) -> FileReader:
    """The first sheet with two rows and two columns of numbers beside its key, else the largest table."""
    book, lesser = Workbook(file), []
    for sheet in book.sheets(options):
        try:
            reader = held_reader(sheet, options, file.name)
        except TriangleError:
            return triangle_reader(file, sheet, options)
        except NoTableError:
            if options.sheet is not None:
                raise
            continue
        schema, layout = reader.schema, reader.grid.layout
        n_variables = np.delete(layout.numeric, list(layout.keys)).sum()
        if min(schema.n_rows, n_variables) >= 2:
            return reader
        lesser.append((schema.n_rows * len(schema.names), reader))
    if not lesser:
        raise InputError(say("files.no_table_in_sheets", file=file.name, sheets=book.names))
    return max(lesser, key=lambda entry: entry[0])[1]


def _chosen(file: InputFile, names: Sequence[str], sheet: str | int) -> str:
    if sheet in names:
        return str(sheet)
    for number, name in enumerate(names, 1):
        if str(sheet) == str(number):
            return name
    message = say("files.no_such_sheet", file=file.name, sheet=str(sheet), hint=suggestion(str(sheet), names))
    meant = get_close_matches(str(sheet), names, 1)
    offers = [remedy(say("files.remedy.sheet", sheet=name), sheet=name) for name in meant]
    raise InputError(message, offers or [without("sheet")])


def _whole_sheet(
    file: InputFile, book: fastexcel.ExcelReader, name: str, options: ReadOptions
) -> WholeTable | None:
    where = say("files.sheet", file=file.name, sheet=name)
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    height, width = sheet.height, sheet.width
    if options.sheet is None and not (height * width and sheet.visible == "visible"):
        return None
    if not height * width:
        raise NoTableError(say("files.empty", where=where))
    cells, decimal = _cells(book, name, _by_row(sheet), options.decimal)
    others = [other for other in book.sheet_names if other != name]
    fact = say("files.read.sheet_among" if others else "files.read.sheet", sheet=name, others=others)
    return WholeTable(CellRows.rectangle(cells, width), where, (fact,), None, decimal, sheet=name)


def _by_row(sheet: fastexcel.ExcelSheet) -> pl.Series:
    frame = sheet.to_polars()
    order = np.arange(frame.height * frame.width).reshape(frame.width, frame.height).T.ravel()
    return pl.concat(frame.get_columns(), rechunk=True).gather(order)


def _cells(
    book: fastexcel.ExcelReader, name: str, texts: pl.Series, decimal: str | None
) -> tuple[pl.Series, str]:
    """Every cell as text with all its digits, and the decimal mark that they are written with."""

    def load(dtype: fastexcel.DType) -> pl.Series:
        return _by_row(book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype))

    texts = texts.fill_null("").str.strip_chars().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
    # As text, fastexcel rounds a number to nine decimals.
    numbers = load("float")
    rounded = (numbers != texts.cast(pl.Float64, strict=False)).fill_null(value=False)
    texts = numbers.cast(pl.String).zip_with(rounded, texts)
    if decimal == "." or (decimal is None and not texts.str.contains(r"^\W*\d[\d. ]*,\d+\W*$").any()):
        return texts, "."
    # Only a number has a truth value, which tells it from text that looks like one.
    is_stored = load("boolean").is_not_null()
    if (decimal or choose_decimal(texts.filter(~is_stored), 1, None, japanese=False)) == ".":
        return texts, "."
    return texts.str.replace(".", ",", literal=True).zip_with(is_stored, texts), ","


@contextmanager
def _reporting(file: InputFile) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A panic in Rust code has a class of its own, which cannot be imported.
        if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
            raise damaged(file, say("files.workbook"), error) from error
        raise
