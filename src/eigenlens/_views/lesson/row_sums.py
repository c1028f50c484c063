"""What the lesson takes from the rows: the chosen one as it was typed, the first few, and sums over all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats, dense
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, Request, labels_at
from eigenlens._rows.source import Source
from eigenlens._views.drawn.focus import Pair, Row
from eigenlens._views.lesson.worked_sums import tidy, written_terms
from eigenlens._views.summary.row_names import RowNames

_FIRST_ROWS = 8


@dataclass(frozen=True)
class RowTerm:
    """One row's part in the sums."""

    index: int
    """Among the rows that are summed, from 0."""
    label: str
    weight: float
    x: float
    """Its entry in x̆_k."""
    y: float
    """Its entry in y_j."""
    chosen: bool


@dataclass(frozen=True)
class RowSums:
    row: Row
    name: str
    """Its label, with its line in the file if the label does not tell which row it is."""
    quoted_name: str
    """The same for a sentence."""
    typed: Floats
    """The chosen row before its preparation, with NaN for a gap."""
    denominator: float
    """Its cell in the column of ``per``, or 1."""
    x: Floats
    """Its row of X_C."""
    scores: Floats
    """Its score on every component."""
    terms: list[RowTerm]
    """The first rows, and the chosen one if it took part in the fit."""
    count: int
    """The complete rows of the fit, over which every sum runs."""
    n: float
    """Their total weight."""
    xx: float
    """x̆_kᵀ x̆_k; likewise ``xy`` and ``yy``."""
    xy: float
    yy: float
    back: Floats
    """X_Cᵀ y_j / (n − 1)."""

    @property
    def is_fitted(self) -> bool:
        """Whether the chosen row took part in the fit."""
        return any(term.chosen for term in self.terms)

    @property
    def written(self) -> list[RowTerm]:
        """The terms that a sum writes out, of which the chosen row's is one."""
        kept = sorted(self.terms, key=lambda term: not term.chosen)[: written_terms(self.count)]
        return sorted(kept, key=lambda term: term.index)


def sum_over_rows(fit: Fit, pair: Pair, row: Row, directions: Floats) -> tuple[RowSums | None, Floats | None]:
    """Also X_Cᵀ X_C / (n − 1) times ``directions``, the first of which is u_j. Both need two rows."""
    source, centring, k = fit.rows(), fit.basis.centring, pair.k
    spread, roots = centring.spread, np.sqrt(fit.basis.values)
    directions = np.column_stack([np.arange(len(spread)) == k, directions])

    def look(chunk: Chunk) -> tuple[Any, ...]:
        places = np.flatnonzero(chunk.fitted)
        cells, weights = chunk.x if len(places) == len(chunk) else chunk.x[places], chunk.frequencies[places]
        images, chosen = centring.times(cells, directions), chunk.start + places == row.position
        x, y = tidy(images[:, 0], spread[k]), tidy(images[:, 1], roots[pair.j])
        listed = np.flatnonzero(chosen | (np.arange(len(places)) < _FIRST_ROWS))
        terms = [
            RowTerm(int(i), label, weights[i], x[i], y[i], bool(chosen[i]))
            for i, label in zip(listed, labels_at(chunk, places[listed]), strict=True)
        ]
        with np.errstate(over="ignore", invalid="ignore"):  # S x is of the order of the data cubed
            sums = centring.transposed_times(cells, images * weights[:, None])
        return terms, len(places), float(weights.sum()), float(weights @ y**2), sums

    def merge(a: tuple[Any, ...], b: tuple[Any, ...]) -> tuple[Any, ...]:
        later = [replace(term, index=term.index + a[1]) for term in b[0]]
        terms = [term for term in (*a[0], *later) if term.chosen or term.index < _FIRST_ROWS]
        with np.errstate(over="ignore", invalid="ignore"):
            return terms, *(one + other for one, other in zip(a[1:], b[1:], strict=True))

    terms, count, n, yy, sums = source.combine(look, merge, Request(labels=True, placed=True))
    if count < 2 or n <= 1:
        return None, None
    back = tidy(sums[:, 1] / (n - 1), spread * roots[pair.j])
    x, scores = tidy(row.centred, spread), tidy(row.centred @ fit.basis.vectors, roots)
    squares = float(sums[k, 0]), float(back[k] * (n - 1)), yy
    names = RowNames.of(source)
    name, *others = names.each([row.label, *(term.label for term in terms)], quoted=False)
    terms = [replace(term, label=label) for term, label in zip(terms, others, strict=True)]
    (quoted,) = names.each([row.label])
    found = RowSums(row, name, quoted, *_as_typed(source, row), x, scores, terms, count, n, *squares, back)
    return found, sums[:, 1:] / (n - 1)


def _as_typed(source: Source, row: Row) -> tuple[Floats, float]:
    """The row's cell for each variable as the table has it, and what the cells are divided by."""
    selection, recipe = source.selection, source.selection.recipe
    if not (recipe or selection.imputer):
        return row.cells, 1.0

    def look(chunk: Chunk) -> tuple[Floats, float] | None:
        if not 0 <= (i := row.position - chunk.start) < len(chunk):
            return None
        return dense(chunk.x[[i]]).astype(float)[0], float(chunk.numbers[i].prod())

    request = Request(numbers=selection.beside.numbers, placed=True, refuse=None)
    found = source.as_typed().combine(look, lambda a, b: a or b, request)
    assert found is not None
    cells, denominator = found
    if recipe:  # A category has no number in the table, so it keeps its 0 or 1.
        cells = np.array([cells[i] if i < len(cells) else row.cells[k] for k, i in enumerate(recipe.origins)])
    return cells, denominator
