"""From paths to one reader: each file's format is told, and its reader is opened."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from eigenlens._read.batching import FileReader, NoRowsError
from eigenlens._read.folders import is_folder, parquet_parts
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.identify import Format, identify
from eigenlens._read.input_file import SMALL, InputFile
from eigenlens._read.paths import refuse_repeats
from eigenlens._read.read_options import ReadOptions, unused
from eigenlens._read.several import SeveralReader
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

if TYPE_CHECKING:
    from eigenlens._read.text.cell_rows import WholeTable

T = TypeVar("T")
_FEWEST_ALIKE = 3
"""With fewer text files, each has its layout found and reported."""
_FORMATS_OF = {
    "sheet": {"workbook"},
    "layer": {"h5ad"},
    "na_values": set(get_args(Format)) - {"h5ad", "mtx"},
}
"""The options that apply only to some formats."""
_SPLIT_WRONGLY = ("files.no_table", "files.too_few_cells", "files.too_many_cells")
"""The refusals that a wrong separator leads to."""


def open_all(paths: Sequence[Any], options: ReadOptions) -> FileReader:
    if not paths:
        raise InputError(say("files.no_files"))
    parts = [part for path in paths for part in (parquet_parts(path) if is_folder(path) else [(path, {})])]
    refuse_repeats(path for path, _ in parts if isinstance(path, str | os.PathLike))
    files = [(*identified(path, options, among=len(parts)), keys) for path, keys in parts]
    for file, kind, _ in files if len(files) > 1 else ():
        if kind in ("h5ad", "mtx"):
            raise InputError(say("sources.one_at_a_time", file=file.name))
    empty: dict[str, NoRowsError] = {}
    readers = list(_readers(files, options, empty))
    if not readers:
        raise next(iter(empty.values()))
    _share_vector_lengths(readers)
    reader = readers[0] if len(readers) == 1 else SeveralReader(readers)
    origin, notes = reader.schema.origin, reader.schema.notes
    if any(map(is_folder, paths)):
        origin = say("files.several", files=list(map(os.fspath, paths)))
        message = say("files.read.folder", folder=origin, n=len(files) - len(empty))
        notes = (Note("layout", "info", message), *notes)
    elif len(readers) > 1:
        origin = say("files.several", files=[file.name for file, _, _ in files if file.name not in empty])
    if empty:
        notes = (*notes, Note("layout", "info", say("files.read.empty_parts", files=list(empty))))
    reader.schema = replace(reader.schema, origin=origin, notes=notes)
    return reader


def _readers(
    files: Sequence[tuple[InputFile, Format, Mapping[str, str | None]]],
    options: ReadOptions,
    empty: dict[str, NoRowsError],
) -> Iterator[FileReader]:
    """The readers of the files in their order. Those without rows are entered in ``empty``."""

    def alone(file: InputFile, kind: Format, keys: Mapping[str, str | None]) -> Iterator[Any]:
        try:
            yield open_one(file, kind, options, keys)
        except NoRowsError as error:
            empty[file.name] = error
        except InputError as error:
            if options.separator and kind == "text" and getattr(error.args[0], "key", "") in _SPLIT_WRONGLY:
                error.remedies += (without("separator"),)
            raise

    for k, each in enumerate(files):
        for reader in alone(*each):
            yield reader
            rest = [file for file, kind, _ in files[k + 1 :] if kind == "text"] if _is_pattern(reader) else []
            if len(rest) == len(files) - k - 1 >= _FEWEST_ALIKE:
                from eigenlens._read.formats.delimited.alike_files import Pattern

                for part in Pattern(reader.text, reader.schema, options).gathered(rest):
                    yield from alone(part, "text", {}) if isinstance(part, InputFile) else [part]
                return


def _is_pattern(reader: Any) -> bool:
    """Whether the reader is that of a small text file with a header, which other files may repeat."""
    return hasattr(reader, "text") and reader.schema.named and reader.text.file.unpacked_size() <= SMALL


def first_table(file: InputFile, kind: Format, options: ReadOptions, read: "Callable[[WholeTable], T]") -> T:
    """``read`` on the cells of a text file, or on those of the first sheet in which it finds a table."""
    from eigenlens._read.formats.delimited.sniffing import whole_text
    from eigenlens._read.layout.layout import NoTableError

    if kind == "text":
        return read(whole_text(file, options))
    from eigenlens._read.formats.workbook import Workbook

    for sheet in (book := Workbook(file)).sheets(options):
        with suppress(NoTableError):
            return read(sheet)
    raise InputError(say("files.no_table_in_sheets", file=file.name, sheets=book.names))


def _share_vector_lengths(readers: Sequence[Any]) -> None:
    """A part whose lists are all missing cannot tell their length, so it takes that of the others."""
    typed = [reader for reader in readers if hasattr(reader, "expect_vectors")]
    lengths = {name: length for reader in typed for name, length in reader.lengths.items()}
    for reader in typed if lengths else ():
        reader.expect_vectors(lengths)


def identified(path: object, options: ReadOptions, *, among: int = 1) -> tuple[InputFile, Format]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(say("files.not_a_path", type=type(path).__name__))
    file, kind = identify(InputFile(path, among=among))
    for name, kinds in _FORMATS_OF.items():
        if getattr(options, name) not in (None, ()) and kind not in kinds:
            raise unused(name, file.name)
    if kind == "h5ad" and options.transpose:
        raise unused("transpose", file.name)
    if kind not in ("npy", "h5ad", "mtx") or options.na_values:
        before_polars()
    return file, kind


def open_one(
    file: InputFile, kind: Format, options: ReadOptions, keys: Mapping[str, str | None]
) -> FileReader:
    """Each format's module is imported only when it is needed."""
    if kind == "text":
        from eigenlens._read.formats.delimited.sniffing import open_text

        return open_text(file, options)
    if kind == "workbook":
        from eigenlens._read.formats.workbook import open_workbook

        return open_workbook(file, options)
    if kind == "npy":
        from eigenlens._read.formats.npy import open_npy

        return open_npy(file, options)
    if kind == "mtx":
        from eigenlens._read.formats.mtx import open_mtx

        return open_mtx(file, transpose=options.transpose)
    if kind == "h5ad":
        from eigenlens._read.formats.h5ad import open_h5ad

        return open_h5ad(file, options.layer)
    if kind == "parquet":
        from eigenlens._read.formats.parquet import open_parquet

        reader = open_parquet(file, options, keys)
    else:
        from eigenlens._read.formats.survey_files import open_spss, open_stata

        reader = (open_spss if kind == "spss" else open_stata)(file, options)
    if options.transpose:
        from eigenlens._read.formats.turned_columns import turned_reader

        return turned_reader(reader, file)
    return reader
