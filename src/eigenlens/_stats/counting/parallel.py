"""Horn's parallel analysis: how large each eigenvalue would be if the variables were unrelated."""

import numpy as np

from eigenlens._engine.matrices import Floats, spans
from eigenlens._engine.threads import in_parallel
from eigenlens._stats.bisection import crossing
from eigenlens._text import say
from eigenlens._text.progress import task

LEVEL = 0.95
_TRACY_WIDOM = {0.9: 0.4501, 0.95: 0.9793, 0.99: 2.0234}
"""Quantiles of the Tracy–Widom law for real matrices."""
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
        line.append(unit * largest_eigenvalue(variances[len(line) :], n - 1))
    return np.array(line)


def normal_factors(rng: np.random.Generator, count: int, freedom: float, p: int) -> Floats:
    """The triangular factors of ``count`` tables of independent normal columns (Bartlett's decomposition).

    A factor has the cross-products of its table, and is drawn without the table.
    """
    size = min(max(round(freedom), 1), p)
    factors = np.triu(rng.standard_normal((count, size, p)), 1)
    factors[:, range(size), range(size)] = np.sqrt(rng.chisquare(freedom - np.arange(size), (count, size)))
    return factors


def eigenvalues_with(variances: Floats, factors: Floats) -> Floats:
    """Of each table, largest first, once its columns have exactly these variances, as under a shuffle."""
    factors = factors * np.sqrt(variances / np.einsum("bij,bij->bj", factors, factors))[:, None]
    return np.asarray(np.linalg.eigvalsh(factors @ factors.transpose(0, 2, 1))[:, ::-1], float)


def _simulated(variances: Floats, freedom: float, seed: int) -> Floats:
    p = len(variances)
    cells = min(max(round(freedom), 1), p) * p
    draws = 1000 if cells <= 2500 else 200

    def batch(span: slice) -> Floats:
        rng = np.random.default_rng([seed, span.start])
        return eigenvalues_with(variances, normal_factors(rng, span.stop - span.start, freedom, p))

    found = []
    with task(say("stats.simulating"), draws) as advance:
        for values in in_parallel(batch, spans(draws, min(max(2**18 // cells, 1), 250))):
            found.append(values)
            advance(len(values))
    return np.asarray(np.quantile(np.concatenate(found), LEVEL, axis=0))


def largest_eigenvalue(variances: Floats, freedom: float, level: float = LEVEL) -> float:
    """Its quantile by the Tracy–Widom law, with El Karoui's centre and scale. ``variances`` descend."""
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
    return float(top * alpha * (1 + ratios.sum() / freedom + _TRACY_WIDOM[level] * scale))


def rows_as_noisy_as(weights: Floats, p: float) -> float:
    """How many equal rows give p unrelated variables as large a first eigenvalue as these weights do.

    With few variables that is Kish's (Σw)² / Σw². With many it is less, since each heavy row then makes
    a component of its own.
    """
    kish = float(weights.sum() ** 2 / (weights @ weights))
    # Turned on its side, the table has p rows, and the weights are the variances of its columns.
    top = largest_eigenvalue(np.sort(weights)[::-1] / weights.sum(), p) * p

    def shortfall(n: float) -> float:
        roots = np.sqrt(n) + np.sqrt(p)
        return float(top - roots * (roots + _TRACY_WIDOM[LEVEL] * np.cbrt(n**-0.5 + p**-0.5)) / n)

    return crossing(shortfall, min(kish, 3.0), kish)
