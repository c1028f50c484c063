"""The solver for wide tables: the eigenpairs of the n × n matrix G = X_C X_Cᵀ, mapped to feature space.

That matrix has the eigenvalues of S and the unit scores as eigenvectors, and X_Cᵀ y = (n − 1) λ u.
"""

from contextlib import AbstractContextManager
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.accuracy import SAFETY, Spectrum, relative
from eigenlens._engine.matrices import EPS, SINGLE_EPS, Floats, is_sparse, spans
from eigenlens._engine.parts import Rows
from eigenlens._engine.problem import Problem
from eigenlens._engine.projection import Projection
from eigenlens._engine.symmetric import leading_eigenpairs
from eigenlens._engine.threads import between_passes, in_parallel

_BLOCK_CELLS = 2**20
_SPARE_DIRECTIONS = 2
"""Corrected besides the wanted ones, since a draft may mix the last of those with a close neighbour."""


def solve_gram(problem: Problem, rows: Rows) -> Spectrum:
    table = _ByColumns(problem, rows)
    values, w = table.eigenpairs(table.gram(np.float64))
    return table.spectrum(values, w, EPS)


def solve_gram_from_draft(problem: Problem, rows: Rows) -> Spectrum | None:
    """G in float32, which takes half the time, then made exact on the span of its leading eigenvectors.

    The rounding that is left acts only on the part of an eigenvector that lies outside that span.
    ``None`` where float32 cannot serve.
    """
    # Gaps may have left far fewer rows than the plan counted on.
    if not (problem.wanted.count and problem.wanted.few_of(problem.most) and problem.centring.suits_single):
        return None
    table = _ByColumns(problem, rows)
    gram = table.gram(np.float32)
    values, leading = table.eigenpairs(gram.astype(np.float32), spare=_SPARE_DIRECTIONS)
    rounding, count = SAFETY * SINGLE_EPS * values[0], problem.count(values)
    may_miss_one = values[count - 1] - values[count + _SPARE_DIRECTIONS] <= rounding
    # The eigenvalues left out are not corrected, and the limit for Q rests on them.
    if may_miss_one or values[problem.most // 2] <= 10 * rounding:
        return None
    with table.between_passes():
        # A step of the power method takes out most of what the float32 eigensolver added.
        leading = np.linalg.qr(gram @ leading)[0]
    image = table.gram_times(leading)
    with table.between_passes():
        missed = image - gram @ leading
        half = (missed - leading @ (leading.T @ missed) / 2) @ leading.T
        gram += half + half.T
        values, w = table.eigenpairs(gram)
        outside = np.linalg.norm(w - leading @ (leading.T @ w), axis=0)
    return table.spectrum(values, w, EPS + SINGLE_EPS * outside)


class _ByColumns:
    """Products with X_C, a block of columns at a time. Each row counts by its weight over n − 1."""

    def __init__(self, problem: Problem, rows: Rows) -> None:
        part = rows.whole()
        self._problem, self._x = problem, part.x.tocsc() if is_sparse(part.x) else part.x
        n, p = self._x.shape
        self._roots = np.sqrt(part.frequencies / (problem.moments.weight - 1))[:, None]
        self._width = max(_BLOCK_CELLS // n, min(4 * n, 2048))
        self._blocks = list(spans(p, self._width))

    def between_passes(self) -> AbstractContextManager[None]:
        n, p = self._x.shape
        return between_passes(n * p, n)

    def gram(self, work: type[np.floating[Any]]) -> Floats:
        """G, from products in the type ``work``."""

        def square(span: slice) -> NDArray[Any]:
            block = self._problem.centring.select(span).apply(self._x[:, span], work)
            return block @ block.T

        n, p = self._x.shape
        blocks = spans(p, self._width * 8 // np.dtype(work).itemsize)
        gram: Floats = reduce(iadd, in_parallel(square, blocks), np.zeros((n, n)))
        gram *= self._roots
        gram *= self._roots.T
        return gram

    def gram_times(self, w: Floats) -> Floats:
        """G w in float64, from the rows."""
        w = w * self._roots

        def block_product(span: slice) -> Floats:
            axes = self._to_features(span, w, np.empty((span.stop - span.start, w.shape[1]), order="F"))
            return Projection(self._problem.centring.select(span), axes)(self._x[:, span])

        return np.asarray(reduce(iadd, in_parallel(block_product, self._blocks)) * self._roots)

    def eigenpairs(self, gram: NDArray[Any], spare: int = 0) -> tuple[Floats, Floats]:
        problem = self._problem
        with self.between_passes():
            return leading_eigenpairs(
                gram, lambda values: problem.count(values) + spare, few=problem.wanted.few_of(len(gram))
            )

    def spectrum(self, values: Floats, w: Floats, precision: Floats | float) -> Spectrum:
        """The answer in feature space, from eigenpairs of a G that was rounded to this precision."""
        kept = values[: w.shape[1]]
        w *= self._roots / np.sqrt(np.where(kept > 0, kept, np.inf))
        u = np.empty((self._x.shape[1], len(kept)), order="F")
        for _ in in_parallel(lambda span: self._to_features(span, w, u[span]), self._blocks):
            pass
        errors = relative(2 * SAFETY * precision * values[0], kept)
        return Spectrum(self._problem, values[: self._problem.most], u, errors)

    def _to_features(self, span: slice, w: Floats, out: Floats) -> Floats:
        """X_Cᵀ w for these columns."""
        centring, x = self._problem.centring.select(span), self._x[:, span]
        if 4 * w.shape[1] > len(w) or centring.far.any() or centring.has_constants:
            np.matmul(w.T, centring.apply(x), out=out.T)
        else:  # the mean cancels no digits, and comes off a few products faster than off all the cells
            product = w.T @ x.astype(float, copy=False)
            out[:] = ((product - np.outer(w.sum(axis=0), centring.mean)) * centring.gain).T
        return out
