"""Readers that wrap another and change its schema, its row labels or its columns. No rows are copied."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Matrix, dense, is_sparse
from eigenlens._read.containers.label_texts import join_keys
from eigenlens._read.layout.identifiers import distinct
from eigenlens._read.tabular import Batch, Reader, Schema, lines_of
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy

T = TypeVar("T")
Positions: TypeAlias = slice | NDArray[np.int64] | list[int]
_ROWS_JUDGED = 2000
_DIGIT = re.compile(r"\d")


class Reading(NamedTuple):
    """The columns to ask the wrapped reader for, and what to do to its batches, given their rows."""

    numbers: Sequence[int]
    texts: Sequence[int]
    amend: Callable[[Batch, Positions], Batch]
    """It may be sent to a Dask worker, so it holds no reader."""
    placed: bool = False
    """Whether it goes by the rows' positions."""


class WrappingReader:
    """``inner`` under another schema. It is in memory or on a cluster if ``inner`` is."""

    def __init__(self, inner: Reader, schema: Schema) -> None:
        self._inner: Any = inner
        self.schema = schema

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        return Reading(numbers, texts, lambda batch, _: batch)

    def before_labelling(self) -> Reader | None:
        """The reader whose row labels a ``LabelledReader`` replaced, if one did."""
        return self._inner.before_labelling() if isinstance(self._inner, WrappingReader) else None

    def _label_type(self, texts: Sequence[int]) -> Any:  # noqa: ARG002
        return None

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = (), *at_least: int) -> Iterator[Batch]:
        reading, start = self._reading(numbers, texts), 0
        for batch in self._inner.batches(reading.numbers, reading.texts, *at_least):
            yield reading.amend(batch, rows := _span(batch, start))
            start = rows.stop

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        reading = self._reading(numbers, texts)
        batch = self._inner.ends(reading.numbers, reading.texts, limit)
        rows = np.arange(batch.numbers.shape[0])
        rows[limit:] += self.schema.n_rows - len(rows)
        return reading.amend(batch, rows)

    def place(self, row: int) -> str:
        return self._inner.place(row)  # type: ignore[no-any-return]

    def lines(self, rows: Sequence[int]) -> list[int] | None:
        return lines_of(self._inner, rows)

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        reading = self._reading(numbers, texts)
        return reading.amend(self._inner.take(rows, reading.numbers, reading.texts), rows)

    def reduce(
        self,
        work: Callable[[Batch, int], T],
        merge: Callable[[T, T], T],
        numbers: Sequence[int],
        texts: Sequence[int],
        placed: bool,
    ) -> T:
        numbers, texts, amend, by_position = self._reading(numbers, texts)
        result: T = self._inner.reduce(_after(amend, work), merge, numbers, texts, placed or by_position)
        return result

    def lazy_table(
        self,
        work: Callable[[Batch, int], Any],
        empty: Any,
        numbers: Sequence[int],
        texts: Sequence[int],
        placed: bool,
        rows_kept: bool,
        label_type: Any = None,
    ) -> Any:
        label_type = self._label_type(texts) if label_type is None else label_type
        numbers, texts, amend, by_position = self._reading(numbers, texts)
        return self._inner.lazy_table(
            _after(amend, work), empty, numbers, texts, placed or by_position, rows_kept, label_type
        )


def _span(batch: Batch, start: int) -> slice:
    return slice(start, start + batch.numbers.shape[0])


def _after(
    amend: Callable[[Batch, Positions], Batch], work: Callable[[Batch, int], T]
) -> Callable[[Batch, int], T]:
    return lambda batch, start: work(amend(batch, _span(batch, start)), start)


class LabelledReader(WrappingReader):
    """``inner`` with a pandas index that has a label for each of its rows."""

    def __init__(self, inner: Reader, schema: Schema, index: Any) -> None:
        super().__init__(inner, replace(schema, n_rows=len(index), label=None))
        self._index = index

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        index = self._index
        return Reading(numbers, texts, lambda batch, rows: replace(batch, index=index[rows]), placed=True)

    def before_labelling(self) -> Reader:
        return self._inner  # type: ignore[no-any-return]

    def _label_type(self, texts: Sequence[int]) -> Any:
        return None if texts else self._index.dtype

    def place(self, row: int) -> str:
        return super().place(row) if self.schema.origin else say("fit.row_named", label=self._index[row])


class CategoryReader(WrappingReader):
    """``inner`` with these columns of numbers as categories."""

    def __init__(self, inner: Reader, columns: Collection[int]) -> None:
        schema = inner.schema
        types = [None if k in columns else kind for k, kind in enumerate(schema.types)]
        super().__init__(inner, replace(schema, types=types))
        self._of_numbers = [k for k in columns if schema.types[k] is not None]
        # A column in which some code is more than its number, such as 007 or 1.10, is text throughout.
        first = inner.ends((), self._of_numbers, _ROWS_JUDGED).texts if self._of_numbers else ()
        self._as_typed = {
            k
            for k, cells in zip(self._of_numbers, first, strict=True)
            if any(isinstance(_code(text), str) for text in set(map(str, cells)) if _DIGIT.search(text))
        }

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        """The codes are read as text, which is exact, and as numbers too, which shows the gaps."""
        coded, as_typed = [k for k in texts if k in self._of_numbers], self._as_typed
        if not coded:
            return super()._reading(numbers, texts)

        def amend(batch: Batch, _: Positions) -> Batch:
            gaps = dict(zip(coded, np.isnan(dense(batch.numbers[:, len(numbers) :])).T, strict=True))
            cells = [
                _codes(column, gaps[k], as_typed=k in as_typed) if k in gaps else column
                for k, column in zip(texts, batch.texts, strict=True)
            ]
            return Batch(batch.numbers[:, : len(numbers)], cells, batch.index)

        return Reading([*numbers, *coded], texts, amend)


def _codes(cells: NDArray[Any], gaps: NDArray[np.bool_], *, as_typed: bool) -> NDArray[Any]:
    texts = list(map(str, cells))
    known = {text: text if as_typed else _code(text) for text in set(texts)}
    return np.where(gaps, np.array(None), np.array([known[text] for text in texts], object))


def _code(text: str) -> int | float | str:
    """The number that Python writes as this text, or else the text.

    >>> [_code(text) for text in ("7", "7.0", "1.1", "1.10", "007", "True")]
    [7, 7, 1.1, '1.10', '007', 1]
    """
    for kind in int, float:
        with suppress(ValueError):
            if str(number := kind(text)) == text:
                return int(number) if number % 1 == 0 else number
    return {"true": 1, "false": 0}.get(text.lower(), text)


@dataclass(frozen=True)
class Partners:
    """For each row label, the row of the metadata that has it."""

    rows: Mapping[str, int]
    """−1 for a label that several rows have."""
    column: int | None
    """Of the data's labels; ``None`` for its index, or else its positions."""
    spared: frozenset[str]
    """The labels of rows that are left out anyway, and so need no partner."""
    matched_by: str
    """A sentence for the refusal."""

    def lacking(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if self.rows.get(key, -1) < 0 and key not in self.spared]

    def refusal(self, key: str, remedies: Iterable[Remedy] = ()) -> InputError:
        problem = "sources.two_partners" if key in self.rows else "sources.no_partner"
        return InputError(say(problem, label=key, matched_by=self.matched_by), remedies)

    def find(self, labels: Any) -> NDArray[np.int64]:
        keys = join_keys(labels)
        found = np.array([self.rows.get(key, -1) for key in keys], np.int64)
        if lacking := self.lacking(keys[row] for row in np.flatnonzero(found < 0)):
            raise self.refusal(lacking[0])
        return found


class JoinedReader(WrappingReader):
    """``inner`` with these ``columns`` of ``metadata`` after its own. No ``partners`` means by position."""

    def __init__(
        self,
        inner: Reader,
        schema: Schema,
        metadata: Reader,
        columns: Sequence[int],
        partners: Partners | None = None,
    ) -> None:
        taken, given = set(schema.names), [metadata.schema.names[k] for k in columns]
        added = [f"{name} (metadata)" if name in taken else name for name in given]
        types = [*schema.types, *(metadata.schema.types[k] for k in columns)]
        ordered = metadata.schema.orders
        orders = {place: ordered[k] for place, k in enumerate(columns, len(schema.names)) if k in ordered}
        names, n_metadata = distinct([*schema.names, *added]), schema.n_metadata + len(columns)
        super().__init__(
            inner,
            replace(
                schema, names=names, types=types, n_metadata=n_metadata, orders={**schema.orders, **orders}
            ),
        )
        self._width, self._metadata, self._columns = len(schema.names), metadata, columns
        self._partners = partners
        self._loaded: dict[tuple[int, bool], NDArray[Any]] = {}

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        width, partners = self._width, self._partners
        if max(numbers, default=-1) < width and max(texts, default=-1) < width:
            return super()._reading(numbers, texts)
        own_numbers, own_texts = ([k for k in asked if k < width] for asked in (numbers, texts))
        more_numbers = [self._cells(k, as_text=False) for k in numbers if k >= width]
        more_texts = {k: self._cells(k, as_text=True) for k in texts if k >= width}
        order = np.argsort(np.argsort([k >= width for k in numbers], kind="stable"))
        key = [] if partners is None or partners.column is None else [partners.column]

        def amend(batch: Batch, rows: Positions) -> Batch:
            if partners is not None:
                labels = batch.texts[0] if key else batch.index
                rows = partners.find(np.r_[rows] if labels is None else labels)
            x = batch.numbers
            if more_numbers:
                x = _beside(x, np.column_stack([cells[rows] for cells in more_numbers]))
                x = x if (np.diff(order) == 1).all() else x[:, order]
            cells = dict(zip(own_texts, batch.texts[len(key) :], strict=True))
            return Batch(x, [cells[k] if k < width else more_texts[k][rows] for k in texts], batch.index)

        return Reading(own_numbers, [*key, *own_texts], amend, placed=not key)

    def _label_type(self, texts: Sequence[int]) -> Any:
        return object if texts and texts[-1] >= self._width else None

    def _cells(self, position: int, *, as_text: bool) -> NDArray[Any]:
        """A whole column of the metadata, and after it a gap, which a row without a partner gets."""
        if (position, as_text) not in self._loaded:
            asked = [self._columns[position - self._width]]
            parts: list[Any]
            if as_text:
                parts = [*(batch.texts[0] for batch in self._metadata.batches((), asked)), [None]]
            else:
                parts = [*(batch.numbers[:, 0] for batch in self._metadata.batches(asked)), [np.nan]]
            self._loaded[position, as_text] = np.concatenate(parts)
        return self._loaded[position, as_text]


def _beside(x: Matrix, more: NDArray[Any]) -> Matrix:
    if not is_sparse(x):
        return np.hstack([x, more])
    from scipy.sparse import csr_array, hstack

    return hstack([x, csr_array(more)], format="csr")
