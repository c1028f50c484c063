"""The solver for wide tables: the eigenpairs of the n × n matrix X_C X_Cᵀ, mapped to feature space.

That matrix has the eigenvalues of S and the unit scores as eigenvectors, and X_Cᵀ y = (n − 1) λ u.
"""

from functools import reduce
from operator import iadd

import numpy as np

from eigenlens._engine.accuracy import SAFETY, relative
from eigenlens._engine.matrices import EPS, Floats, is_sparse, spans
from eigenlens._engine.parts import Rows
from eigenlens._engine.problem import Problem, Spectrum
from eigenlens._engine.symmetric import leading_eigenpairs
from eigenlens._engine.threads import between_passes, in_parallel

_BLOCK_CELLS = 2**20


def solve_gram(problem: Problem, rows: Rows) -> Spectrum:
    part = rows.whole()
    x = part.x.tocsc() if is_sparse(part.x) else part.x
    n, p = x.shape
    roots = np.sqrt(part.frequencies / (problem.moments.weight - 1))[:, None]
    columns = list(spans(p, max(_BLOCK_CELLS // n, min(4 * n, 2048))))

    def centred(span: slice) -> Floats:
        return problem.centring.select(span).apply(x[:, span])

    def square(span: slice) -> Floats:
        block = centred(span)
        return block @ block.T

    gram = reduce(iadd, in_parallel(square, columns))
    gram *= roots
    gram *= roots.T
    with between_passes(n * p, n):
        values, w = leading_eigenpairs(gram, problem.count, few=problem.wanted.few_of(n))
    kept = values[: w.shape[1]]
    w *= roots / np.sqrt(np.where(kept > 0, kept, np.inf))
    u = np.empty((p, len(kept)), order="F")

    def map_back(span: slice) -> None:
        centring = problem.centring.select(span)
        if 4 * len(kept) > n or centring.far.any() or centring.has_constants:
            np.matmul(w.T, centred(span), out=u[span].T)
        else:  # the mean cancels no digits, and comes off a few products faster than off all the cells
            product = w.T @ x[:, span].astype(float, copy=False)
            u[span] = ((product - np.outer(w.sum(axis=0), centring.mean)) * centring.gain).T

    for _ in in_parallel(map_back, columns):
        pass
    return Spectrum(values[: problem.most], u, relative(2 * SAFETY * EPS * values[0], kept))
