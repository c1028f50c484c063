"""A bounded, repeatable sample of a fit's rows, from any source."""

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Floats
from eigenlens._engine.parts import Part
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.source import Source, stack_parts


def random_keys(chunk: Chunk, seed: int = 0) -> Floats:
    """A uniform number for each row. Those with the lowest are a sample.

    It comes from the row's position, so the sample does not depend on how the rows were cut into batches.
    """
    return np.random.Generator(np.random.PCG64(seed).advance(chunk.start)).random(len(chunk))


def lowest(keys: Floats, limit: int) -> NDArray[np.int64]:
    """Where the lowest keys stand, in order of place. Of equal ones the earlier wins."""
    return np.sort(np.argsort(keys, kind="stable")[:limit])


def sample_rows(source: Source, limit: int, seed: int = 0, *, with_gaps: bool = False) -> Part:
    """The complete rows of positive weight, as stored: all of them, or ``limit`` drawn uniformly.

    ``with_gaps`` lets the rows that have gaps take part too, unfilled.
    """

    def cut(keys: Floats, part: Part) -> tuple[Floats, Part]:
        if len(keys) <= limit:
            return keys, part
        keep = lowest(keys, limit)
        return keys[keep], Part(part.x[keep], None if part.weights is None else part.weights[keep])

    def draw(chunk: Chunk) -> tuple[Floats, Part]:
        keys = random_keys(chunk, seed)
        fitted = chunk.frequencies > 0 if with_gaps else chunk.fitted
        return cut(
            keys[fitted], Part(chunk.x[fitted], None if chunk.weights is None else chunk.weights[fitted])
        )

    def merge(a: tuple[Floats, Part], b: tuple[Floats, Part]) -> tuple[Floats, Part]:
        return cut(np.concatenate([a[0], b[0]]), stack_parts([a[1], b[1]]))

    source = source.changed(imputer=None) if with_gaps else source
    return source.combine(draw, merge, Request(placed=True))[1]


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
