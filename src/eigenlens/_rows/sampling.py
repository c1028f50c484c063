"""A bounded, repeatable sample of a fit's rows, from any source."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.filling import blank_rows
from eigenlens._engine.matrices import Floats, Matrix, complete_rows
from eigenlens._engine.parts import Part
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.source import Source, stack_parts


def random_keys(chunk: Chunk, seed: int = 0) -> Floats:
    """A uniform number for each row. Those with the lowest are a sample."""
    return keys_from(chunk.start, len(chunk), seed)


def keys_from(start: int, length: int, seed: int = 0) -> Floats:
    """A key comes from its row's position, so a sample does not depend on how the rows were cut up."""
    return np.random.Generator(np.random.PCG64(seed).advance(start)).random(length)


def highest_key(limit: int, n_rows: int) -> float:
    """The chance that fewer than ``limit`` of so many keys lie under this is about 1e-15."""
    return float((limit + 8 * limit**0.5 + 20) / n_rows if n_rows else 1)


def lowest(keys: Floats, limit: int, among: NDArray[np.bool_] | None = None) -> NDArray[np.int64]:
    """The ascending positions of the ``limit`` lowest keys, of those that the mask ``among`` allows.

    Of equal keys the earlier wins.
    """
    rows = np.arange(len(keys)) if among is None else np.flatnonzero(among)
    if len(rows) <= limit:
        return rows
    rows = rows[~(keys[rows] > np.partition(keys[rows], limit)[limit])]  # so that few are left to sort
    return np.sort(rows[np.argsort(keys[rows], kind="stable")[:limit]])


def drawn_positions(n_rows: int, limit: int) -> NDArray[np.int64]:
    """Ascending, without a key for every row. Even steps could fall in with a pattern of the rows."""
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))


def sample_rows(
    source: Source, limit: int, seed: int = 0, *, with_gaps: bool = False, n_rows: int = 0
) -> Part:
    """The complete rows of positive weight, as stored: all of them, or ``limit`` drawn uniformly.

    ``with_gaps`` lets the rows that have some gaps take part too, unfilled. ``n_rows`` is how many can be
    drawn, if that is known. It only saves time.
    """
    bound = highest_key(limit, n_rows)

    def pick(keys: Floats, x: Matrix, weights: Floats | None, rows: NDArray[Any]) -> tuple[Floats, Part]:
        return keys[rows], Part(x[rows], None if weights is None else weights[rows])

    def draw(chunk: Chunk) -> tuple[Floats, Part]:
        keys = random_keys(chunk, seed)
        rows = np.flatnonzero((keys < bound) & (chunk.frequencies > 0))
        x = chunk.x if len(rows) == len(chunk) else chunk.x[rows]
        rows = rows[lowest(keys[rows], limit, ~blank_rows(x) if with_gaps else complete_rows(x))]
        return pick(keys, chunk.x, chunk.weights, rows)

    def merge(a: tuple[Floats, Part], b: tuple[Floats, Part]) -> tuple[Floats, Part]:
        keys, both = np.concatenate([a[0], b[0]]), stack_parts([a[1], b[1]])
        return pick(keys, both.x, both.weights, lowest(keys, limit)) if len(keys) > limit else (keys, both)

    source = source.changed(imputer=None) if with_gaps else source
    return source.combine(draw, merge, Request(placed=True, refuse=None))[1]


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
