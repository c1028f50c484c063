"""A bounded, repeatable sample of a fit's rows, from any source."""

import numpy as np

from eigenlens._engine.rows import Floats, Part
from eigenlens._sources.chunks import Chunk, Request
from eigenlens._sources.source import Source, stack_parts


def sample_rows(source: Source, limit: int, seed: int = 0) -> Part:
    """The complete rows of positive weight, as stored: all of them, or ``limit`` drawn uniformly.

    Each row gets a random key from its position, and the lowest keys win, so the sample does not
    depend on how the rows were cut into batches.
    """

    def lowest(keys: Floats, part: Part) -> tuple[Floats, Part]:
        if len(keys) <= limit:
            return keys, part
        keep = np.sort(np.argpartition(keys, limit)[:limit])
        return keys[keep], Part(part.x[keep], None if part.weights is None else part.weights[keep])

    def draw(chunk: Chunk) -> tuple[Floats, Part]:
        keys = np.random.Generator(np.random.PCG64(seed).advance(chunk.start)).random(len(chunk))
        fitted = chunk.fitted
        return lowest(
            keys[fitted], Part(chunk.x[fitted], None if chunk.weights is None else chunk.weights[fitted])
        )

    def merge(a: tuple[Floats, Part], b: tuple[Floats, Part]) -> tuple[Floats, Part]:
        return lowest(np.concatenate([a[0], b[0]]), stack_parts([a[1], b[1]]))

    return source.combine(draw, merge, Request(placed=True))[1]
