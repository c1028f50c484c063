"""Horn's parallel analysis: how large each eigenvalue would be if the variables were unrelated."""

import numpy as np

from eigenlens._engine.matrices import Floats, spans
from eigenlens._engine.threads import in_parallel
from eigenlens._progress import task
from eigenlens._text import say

_LEVEL = 0.95
_TRACY_WIDOM_95 = 0.9793
_SHORTEST_LINE = 50


def can_simulate(n: float, p: int) -> bool:
    size = min(n - 1, p)
    return size * p <= 2e5 and size * size * (p + 4 * size) <= 4e7


def null_line(values: Floats, variances: Floats, n: float, seed: int) -> Floats:
    """The 95th percentile of each eigenvalue for n rows of independent normal columns with these variances.

    It goes at least as far as the first of ``values`` that falls below it.
    """
    unit = variances.max()
    variances = np.sort(variances)[::-1] / unit
    if can_simulate(n, len(variances)):
        return np.asarray(unit * _simulated(variances, n - 1, seed)[: len(values)])
    line: list[float] = []
    while len(line) < len(values) and (len(line) < _SHORTEST_LINE or (values[: len(line)] > line).all()):
        # By interlacing, eigenvalue j is at most the largest one of the table without j − 1 of its columns.
        line.append(unit * _largest_eigenvalue(variances[len(line) :], n - 1))
    return np.array(line)


def _simulated(variances: Floats, freedom: float, seed: int) -> Floats:
    p = len(variances)
    size = min(max(round(freedom), 1), p)
    draws = 1000 if size * p <= 2500 else 200

    def batch(span: slice) -> Floats:
        rng, count = np.random.default_rng([seed, span.start]), span.stop - span.start
        # Bartlett's decomposition: the triangular factor of a normal table, drawn without the table.
        factor = np.triu(rng.standard_normal((count, size, p)), 1)
        factor[:, range(size), range(size)] = np.sqrt(rng.chisquare(freedom - np.arange(size), (count, size)))
        # Each column gets exactly its observed variance, as it would keep it under a shuffle.
        factor *= np.sqrt(variances / np.einsum("bij,bij->bj", factor, factor))[:, None]
        return np.asarray(np.linalg.eigvalsh(factor @ factor.transpose(0, 2, 1))[:, ::-1], float)

    found = []
    with task(say("stats.simulating"), draws) as advance:
        for values in in_parallel(batch, spans(draws, min(max(2**18 // (size * p), 1), 250))):
            found.append(values)
            advance(len(values))
    return np.asarray(np.quantile(np.concatenate(found), _LEVEL, axis=0))


def _largest_eigenvalue(variances: Floats, freedom: float) -> float:
    """Its 95th percentile by the Tracy–Widom law, with El Karoui's centre and scale."""
    top = float(variances[0])
    shares = variances / top
    # Solve Σ (d / (α − d))² = n − 1. The reciprocal root is concave in α, so Newton's steps only rise.
    alpha = 1 + 0.5 / np.sqrt(freedom)
    for _ in range(100):
        ratios = shares / (alpha - shares)
        squares = ratios @ ratios
        step = squares * (np.sqrt(squares / freedom) - 1) / (ratios**2 @ (1 / (alpha - shares)))
        alpha += step
        if step < 1e-10 * alpha:
            break
    scale = np.cbrt((1 + (ratios**3).sum() / freedom) / freedom**2)
    return float(top * alpha * (1 + ratios.sum() / freedom + _TRACY_WIDOM_95 * scale))
