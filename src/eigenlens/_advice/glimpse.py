"""A bounded look at a fit's rows, which is all that advice may cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, Matrix, complete_rows, dense, is_sparse, sparse_in_double
from eigenlens._fit.fit import Fit
from eigenlens._read.tabular import Batch, is_in_memory
from eigenlens._rows.chunks import UNCHECKED, Selection
from eigenlens._rows.preparing import Preparing
from eigenlens._rows.sampling import drawn_positions
from eigenlens._rows.source import Source

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 60, 10_000, 200_000


@dataclass(frozen=True)
class Glimpse:
    """Some rows of a table, less those that the fit left out or gave no weight."""

    source: Source
    batch: Batch
    kept: NDArray[np.intp]
    """Which of the rows that were looked at these are."""
    is_whole: bool
    """Whether the table has no other rows."""

    @cached_property
    def typed(self) -> Matrix:
        """The columns of numbers before any step. Do not write to it."""
        return self._cells(None)

    @cached_property
    def prepared(self) -> Matrix:
        """The analysed variables, with their gaps."""
        recipe = self.source.selection.recipe
        return self._cells(recipe) if recipe else self.typed

    @cached_property
    def complete(self) -> Matrix:
        """The rows of ``typed`` that have no gap."""
        is_complete = complete_rows(self.typed)
        return self.typed if is_complete.all() else self.typed[is_complete]

    def _cells(self, recipe: Preparing | None) -> Matrix:
        own, x = self.source.selection, self.batch.numbers
        if not own.is_plain:
            alike = Selection(
                own.columns, gaps_are_zero=own.gaps_are_zero, recipe=recipe, beside=own.beside, is_new=True
            )
            x = alike.chunk(self.batch, 0, UNCHECKED).x
        return sparse_in_double(x) if is_sparse(x) else np.asarray(x, float)


def rows_to_look_at(width: int) -> int:
    return min(max(_MOST_CELLS // max(width, 1), _FEWEST_ROWS), _MOST_ROWS)


def glimpse(fit: Fit, *, spread: bool = False) -> Glimpse | None:
    """The first rows of the fit, if it has rows. ``spread`` takes them from all over a table in memory."""
    if (source := fit.source) is None:
        return None
    reader, selection, schema = source.reader, source.selection, source.reader.schema
    width = len(selection.columns.variables)
    limit = rows_to_look_at(width if schema.entries is None else schema.entries // max(schema.n_rows, 1))
    spread = spread and schema.n_rows > limit and is_in_memory(reader)
    if ("glimpse", spread) not in fit.memo:
        if spread and is_in_memory(reader):
            positions = drawn_positions(schema.n_rows, limit)
            batch = reader.take(positions.tolist(), *selection.to_read(UNCHECKED))
        else:
            batch = reader.ends(*selection.to_read(UNCHECKED), limit + 1)
            positions = np.arange(min(batch.numbers.shape[0], limit))
        is_whole = not spread and batch.numbers.shape[0] == len(positions) >= fit.basis.n_rows
        kept = _fitted_among(positions, batch, selection)
        batch = batch.only(kept) if len(kept) < batch.numbers.shape[0] else batch
        fit.memo["glimpse", spread] = Glimpse(source, batch, kept, is_whole)
    found: Glimpse = fit.memo["glimpse", spread]
    return found


def _fitted_among(positions: NDArray[np.intp], batch: Batch, selection: Selection) -> NDArray[np.intp]:
    if not selection.by_position and selection.columns.weight is None:
        return np.arange(len(positions))
    is_fitted = ~np.isin(positions, np.concatenate([selection.excluded, selection.supplementary]))
    weights: Floats | None = None if selection.weights is None else selection.weights[positions]
    if selection.columns.weight is not None:
        weights = dense(batch.numbers[:, [len(selection.columns.variables)]])[: len(positions), 0]
    return np.flatnonzero(is_fitted if weights is None else is_fitted & (weights > 0))
