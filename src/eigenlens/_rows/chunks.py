"""From a reader's batch to the rows that the user selected. All of it can be sent to a Dask worker."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.filling import Imputer, blank_rows
from eigenlens._engine.matrices import (
    Floats,
    Matrix,
    cells_where,
    complete_rows,
    dense,
    is_sparse,
    sparse_in_double,
)
from eigenlens._engine.parts import Part
from eigenlens._engine.records import cached_property
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.tabular import Batch
from eigenlens._rows.bad_rows import BadCellError, UnfitRowError
from eigenlens._rows.columns import Columns
from eigenlens._rows.constants import ConstantWatch
from eigenlens._rows.preparing import Beside, Positions, Preparing, UnfitWatch, blanked

if TYPE_CHECKING:
    import pandas as pd


_NO_ROWS: Positions = np.empty(0, np.intp)


@dataclass(frozen=True)
class Request:
    """What a pass needs besides the variables and the weights. Columns are given by position."""

    labels: bool = False
    numbers: tuple[int, ...] = ()
    texts: tuple[int, ...] = ()
    variables: bool = True
    """False spares reading the variables; ``Chunk.x`` then has no columns."""
    placed: bool = False
    """Whether ``Chunk.start`` must be right, which costs a Dask frame a pass."""
    at_least: int = 0
    """About how many rows a chunk should have, for a pass that needs only numbers."""
    refuse: Callable[[NDArray[Any]], NDArray[np.bool_]] | None = np.isinf
    """A cell that passes this test ends the pass with an error."""


LABELS_ONLY = Request(labels=True, variables=False, placed=True)
UNCHECKED = Request(refuse=None)


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of a result's tables: all but the excluded ones, in the input's order."""

    x: Matrix
    """The variables after their preparation, with NaN for a gap."""
    weights: Floats | None
    """``None`` if all are 1. NaN marks a supplementary row."""
    start: int
    """How many such rows come before."""
    labels: Any
    numbers: Floats
    texts: Sequence[NDArray[Any]]
    unfit: Positions = field(default_factory=lambda: _NO_ROWS)
    """The rows that are blank because a step of the recipe could not take them."""

    def __len__(self) -> int:
        return int(self.x.shape[0])

    @property
    def frequencies(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def fitted(self) -> NDArray[np.bool_]:
        """Which rows are complete and have a positive weight."""
        return (self.frequencies > 0) & complete_rows(self.x)

    def part(self) -> Part:
        """The rows of positive weight, gaps and all."""
        return weighted_rows(self.x, self.weights)

    def index(self, name: str | None) -> "pd.Index[Any]":
        import pandas as pd

        if isinstance(self.labels, pd.Index):
            return self.labels
        if isinstance(self.labels, range):
            return pd.RangeIndex.from_range(self.labels, name)
        labels = self.labels.tolist()
        index: pd.Index[Any] = pd.Index(labels, name=name)
        if index.dtype.kind == "f" and any(type(label) is int for label in labels):
            index = pd.Index(labels, dtype=object, name=name)  # as floats, long keys would lose digits
        return index


def weighted_rows(x: Matrix, weights: Floats | None) -> Part:
    """Those of positive weight."""
    if weights is None or (positive := weights > 0).all():
        return Part(x, weights)
    return Part(x[positive], None if (weights[positive] == 1).all() else weights[positive])


class BlankLabel(str):
    """The label of a row that has none. It remembers the row, so that a sentence can give its line."""

    place: int
    """Among the rows that are not excluded."""


def labels_at(chunk: Chunk, rows: NDArray[Any]) -> NDArray[Any]:
    """The labels of the chunk's rows at these positions, as text."""
    labels = chunk.labels
    texts = label_texts(labels.start + rows if isinstance(labels, range) else labels[rows])
    for i in [i for i, text in enumerate(texts) if not text.strip()]:
        texts[i] = blank = BlankLabel(texts[i])
        blank.place = chunk.start + int(rows[i])
    return np.fromiter(texts, object, len(texts))


@dataclass(frozen=True)
class Selection:
    columns: Columns
    excluded: NDArray[np.int64] = field(default_factory=lambda: _NO_ROWS)
    """Row positions, ascending, as are the ``supplementary`` ones."""
    supplementary: NDArray[np.int64] = field(default_factory=lambda: _NO_ROWS)
    weights: Floats | None = None
    """One per row of the input, when they did not come as a column."""
    sampling_factor: float | None = None
    """For sampling weights, what they are multiplied by so that they sum to the effective n."""
    gaps_are_zero: bool = False
    """Whether a gap in a variable counts as 0, before any step. A wholly blank row stays blank."""
    recipe: Preparing | None = None
    beside: Beside = Beside()  # noqa: RUF009 (it is a tuple)
    """The positions of the columns that the recipe reads besides the variables."""
    unfit: UnfitWatch | None = None
    """Warns of the rows that are left blank because a step cannot take them."""
    is_new: bool = False
    """Whether these rows are only scored. Otherwise one that has a weight is refused, not left blank."""
    imputer: Imputer | None = None
    """Fills the gaps that the prepared rows have."""
    by_label: tuple[Sequence[Any], Sequence[Any]] | None = None
    """The labels of the excluded and the supplementary rows, where a partition's rows come in any order."""
    weight_index: Any = None
    """For the same reason, the pandas index of the rows to which ``weights`` belong."""
    outlying: Callable[[Matrix], NDArray[np.bool_]] | None = None
    """And for that reason too, tells by their prepared cells which rows a robust fit made supplementary."""
    constants: ConstantWatch | None = None
    """Looks over new rows for variables that no longer have the constant value of the fit."""

    @property
    def by_position(self) -> bool:
        return self.weights is not None or bool(len(self.excluded) or len(self.supplementary))

    @cached_property
    def is_plain(self) -> bool:
        """Whether a batch of the variables is a chunk as it stands, which spares a small fit much time."""
        is_changed = self.gaps_are_zero or self.recipe or self.imputer or self.constants
        return (
            not (is_changed or self.by_position or self.by_label or self.outlying)
            and self.columns.weight is None
        )

    def in_input(self, places: Any) -> NDArray[np.int64]:
        """The positions in the input of the rows at these places among those that are not excluded."""
        before = np.searchsorted(self.excluded - np.arange(len(self.excluded)), places, "right")
        return np.asarray(places + before)

    def to_read(self, request: Request) -> tuple[Sequence[int], Sequence[int]]:
        """The columns to ask the reader for, as numbers and as text."""
        columns = self.columns
        variables, beside = (columns.variables, self.beside) if request.variables else (range(0), Beside())
        more = (() if columns.weight is None else (columns.weight,)) + beside.numbers + tuple(request.numbers)
        label = [columns.label] if (request.labels or self.by_label) and columns.label is not None else []
        return [*variables, *more] if more else variables, [*beside.texts, *request.texts, *label]

    def chunk(self, batch: Batch, start: int, request: Request) -> Chunk:
        # A recipe converts the cells as it copies them.
        x, n = batch.numbers if self.recipe else sparse_in_double(batch.numbers), batch.numbers.shape[0]
        is_plain = self.is_plain and not (batch.texts or request.numbers)
        if is_plain and (request.refuse is None or not len(cells_where(request.refuse, x)[0])):
            own = range(start, start + n) if batch.index is None else batch.index
            return Chunk(x, None, start, own, np.empty((n, 0)), ())
        p, beside = (len(self.columns.variables), self.beside) if request.variables else (0, Beside())
        x, more = (x[:, :p], dense(x[:, p:]).astype(float)) if x.shape[1] > p else (x, np.empty((n, 0)))
        weights = None if self.weights is None else self.weights[start : start + n]
        if self.weights is not None and self.weight_index is not None:
            weights = self.weights[self.weight_index.get_indexer(batch.index)]
        if self.columns.weight is not None:
            weights, more = more[:, 0], more[:, 1:]
        texts, positions = list(batch.texts), range(start, start + n)
        labels: Any = texts.pop() if len(texts) > len(beside.texts) + len(request.texts) else batch.index
        labels = positions if labels is None else labels

        gone, aside = self._left_out(labels, start, n)
        if weights is not None:
            bad = ~((weights >= 0) & (weights < np.inf))
            bad[gone] = bad[aside] = False
            if bad.any():
                raise BadCellError(start + int(bad.argmax()), None, float(weights[bad.argmax()]))
            weights = weights if self.sampling_factor is None else weights * self.sampling_factor
        if len(aside):
            weights = np.ones(n) if weights is None else weights.copy()
            weights[aside] = np.nan
        kept: Any = range(n)
        if len(gone):
            kept = np.delete(np.arange(n), gone)
            x, more, texts = x[kept], more[kept], [column[kept] for column in texts]
            weights = None if weights is None else weights[kept]
            labels = (np.asarray(labels) if labels is positions else labels)[kept]
        if self.gaps_are_zero and request.variables:
            x = _with_zero_for_gaps(x)
        chunk = Chunk(x, weights, start - bisect_left(self.excluded, start), labels, more, texts)
        self._refuse_cells(chunk, request, beside, lambda row: start + int(kept[row]))
        return self._finished(chunk, lambda row: start + int(kept[row])) if request.variables else chunk

    def _refuse_cells(
        self, chunk: Chunk, request: Request, beside: Beside, position: Callable[[int], int]
    ) -> None:
        # A step may turn an infinity into a gap, which no later sum would show.
        if not (refuse := request.refuse or (np.isinf if self.recipe else None)):
            return
        others = (*beside.numbers, *request.numbers)
        for cells, columns in (chunk.x, self.columns.variables), (chunk.numbers, others):
            for row, k in zip(*cells_where(refuse, cells), strict=True) if columns else ():
                raise BadCellError(position(row), columns[k], float(cells[row, k]))
        for categories, k in zip(chunk.texts, beside.texts, strict=False) if refuse is np.isnan else ():
            for row in (row for row, category in enumerate(categories) if category is None):
                raise BadCellError(position(row), k, np.nan)

    def _finished(self, chunk: Chunk, position: Callable[[int], int]) -> Chunk:
        """``chunk``, whose cells are as typed, prepared and filled. ``position`` finds a row in the input."""
        x, weights, blank, unfit = chunk.x, chunk.weights, _NO_ROWS, [_NO_ROWS]

        def on_fault(rows: Positions, reason: Callable[[int], str]) -> None:
            unfit.append(rows)
            if not self.is_new and len(weighted := rows[chunk.frequencies[rows] > 0]):
                raise UnfitRowError(position(weighted[0]), reason(int(weighted[0])))
            if self.unfit is not None and not self.unfit.example:
                self.unfit.example = labels_at(chunk, rows[:1])[0], reason(int(rows[0]))

        i, j = map(len, self.beside)
        if self.recipe:
            x, blank = self.recipe.apply(x, chunk.numbers[:, :i], chunk.texts[:j], on_fault)
        if self.constants is not None:
            self.constants.look(x)
        if self.outlying is not None:
            weights = np.where(self.outlying(x), np.nan, 1.0 if weights is None else weights)
        if self.imputer is not None:
            x = blanked(self.imputer.fill(x), blank)
        rows = np.sort(np.concatenate(unfit)) if unfit[1:] else _NO_ROWS
        return Chunk(x, weights, chunk.start, chunk.labels, chunk.numbers[:, i:], chunk.texts[j:], rows)

    def warn(self) -> None:
        """Of what the chunks so far have shown."""
        for watch in self.constants, self.unfit:
            if watch is not None:
                watch.warn()

    def _left_out(self, labels: Any, start: int, n: int) -> list[NDArray[np.int64]]:
        """Where the excluded and the supplementary rows stand in a batch."""
        if self.by_label is None:
            return [
                rows[(rows >= start) & (rows < start + n)] - start if len(rows) else rows
                for rows in (self.excluded, self.supplementary)
            ]
        import pandas as pd

        index = (
            labels if isinstance(labels, pd.Index) else pd.Index(labels, dtype=object, tupleize_cols=False)
        )
        return [np.flatnonzero(index.isin(each) if each else ()) for each in self.by_label]


def _with_zero_for_gaps(x: Matrix) -> Matrix:
    if not (is_gap := np.isnan(x.data if is_sparse(x) else x)).any():
        return x
    is_blank = blank_rows(x)
    is_gap &= ~(np.repeat(is_blank, np.diff(x.indptr)) if is_sparse(x) else is_blank[:, None])
    x = x.copy()
    (x.data if is_sparse(x) else x)[is_gap] = 0
    return x
