"""The rows and variables that a resampling method works on: all of them, or a seeded sample."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.rows import Matrix, Part, is_sparse
from eigenlens._sources.sampling import sample_rows
from eigenlens._sources.source import Source


def rows_with_gaps(source: Source, limit: int, seed: int) -> Part:
    """Like ``sample_rows``, but the rows that have gaps take part too, unfilled."""
    # No stored cell is infinite, so infinity can carry a gap past the test for complete rows.
    marked = replace(source.selection, fill=lambda x: _exchanged(x, np.isnan, np.inf))
    part = sample_rows(Source(source.reader, marked), limit, seed)
    return Part(_exchanged(part.x, np.isinf, np.nan), part.weights)


def _exchanged(x: Matrix, test: np.ufunc, value: float) -> Matrix:
    x = x.astype(float)
    cells = x.data if is_sparse(x) else x
    cells[test(cells)] = value
    return x


def as_copies(part: Part, limit: int) -> Part:
    """Whole weights written out as repeated rows, if ``limit`` allows, so that both give the same draws."""
    weights = part.weights
    if weights is None or weights.sum() > limit or (weights % 1).any():
        return part
    return Part(part.x[np.repeat(np.arange(len(part)), weights.astype(int))])


def chosen_variables(centring: Centring, limit: int, seed: int) -> NDArray[np.bool_]:
    """The non-constant variables, or the ``limit`` of largest variance; among equals, a random few."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(centring.active))
    chosen = np.zeros(len(centring.active), bool)
    chosen[order[np.argsort(-centring.spread[order], kind="stable")[:limit]]] = True
    return chosen
