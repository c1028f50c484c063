"""NumPy's .npy files."""

import io
from contextlib import nullcontext
from functools import partial
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.formats.stored import StoredReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.tabular import array_schema
from eigenlens._text import say
from eigenlens._text.errors import InputError

_DAMAGE = (ValueError, TypeError, SyntaxError, TokenError, EOFError, MemoryError, OverflowError)


def open_npy(file: InputFile, options: ReadOptions) -> StoredReader:
    rows = _MappedRows(file, transpose=options.transpose)
    with file.unchanged():
        x = rows.whole()
    if x.ndim != 2 or x.dtype.kind not in "biuf" or not x.size:
        raise InputError(say("files.not_a_matrix", file=file.name, shape=str(x.shape), type=str(x.dtype)))
    schema = array_schema(len(x), x.shape[1], x.dtype.newbyteorder("="), origin=file.name)
    if not options.na_values:
        return StoredReader(schema, partial(nullcontext, rows))
    from eigenlens._read.text.number_parsing import Style

    return StoredReader(
        schema, partial(nullcontext, rows), unpack=Style(".", options.na_values).without_codes
    )


class _MappedRows:
    """The file is mapped anew for each slice, so that the pages already read are let go."""

    def __init__(self, file: InputFile, *, transpose: bool) -> None:
        self._file, self._transpose = file, transpose

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        with self._file.unchanged():
            x = self.whole()
            return np.array(x[rows], x.dtype.newbyteorder("="))

    def whole(self) -> NDArray[Any]:
        source = self._file.source
        try:
            x = np.load(io.BytesIO(source)) if isinstance(source, bytes) else np.load(source, mmap_mode="r")
        except _DAMAGE as error:
            raise damaged(self._file, ".npy", error) from error
        return np.asarray(x.T if self._transpose else x)
