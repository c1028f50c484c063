"""NumPy's .npy files, mapped one batch at a time so that the pages already read are let go."""

import io
from collections.abc import Iterator, Sequence
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.batching import LAST_ROWS, joined, rows_per_batch
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.read_options import Reading
from eigenlens._read.tabular import Batch, Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError


class NpyReader:
    def __init__(self, file: InputFile, options: Reading) -> None:
        self._file, self._na_values, self._transpose = file, options.na_values, options.transpose
        with file.unchanged():
            array = self._array()
        if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
            raise InputError(
                say("files.not_a_matrix", file=file.name, shape=str(array.shape), type=str(array.dtype))
            )
        n_rows, width = array.shape
        names = [f"x{position}" for position in range(1, width + 1)]
        self.schema = Schema(
            names, [array.dtype.newbyteorder("=")] * width, n_rows, False, file.name, is_array=True
        )

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        step = rows_per_batch(len(self.schema.names))
        for start in range(0, self.schema.n_rows, step):
            yield self._batch(slice(start, start + step), numbers, texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        last = max(limit, self.schema.n_rows - LAST_ROWS)
        return joined([self._batch(rows, numbers, texts) for rows in (slice(limit), slice(last, None))])

    def place(self, row: int) -> str:
        return say("files.row", where=self._file.name, row=row + 1)

    def _batch(self, rows: slice, numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        with self._file.unchanged():
            block = np.array(self._array()[rows], self.schema.types[0])
        values = block if np.array_equal(numbers, np.arange(block.shape[1])) else block[:, list(numbers)]
        if self._na_values:
            from eigenlens._read.text.number_parsing import Style

            values = Style(".", self._na_values).without_codes(values)
        return Batch(values, [block[:, column].astype(object) for column in texts])

    def _array(self) -> NDArray[Any]:
        source = self._file.source
        try:
            if isinstance(source, bytes):
                array = np.asarray(np.load(io.BytesIO(source), allow_pickle=False))
            else:
                array = np.asarray(np.load(source, mmap_mode="r", allow_pickle=False))
        except (
            ValueError,
            TypeError,
            SyntaxError,
            TokenError,
            EOFError,
            MemoryError,
            OverflowError,
        ) as error:
            raise damaged(self._file, ".npy", error) from error
        return array.T if self._transpose else array
