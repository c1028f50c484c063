"""Polychoric correlations: those of the normal variables that, cut at thresholds, would give the answers.

This is Olsson's (1979) two-step estimate. A pair's thresholds come from the margins of its cross-table, and
its correlation is then the one under which that table is most likely.
"""

from dataclasses import replace
from functools import cache
from operator import add
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import Floats, dense, spans
from eigenlens._engine.parts import Part, Rows
from eigenlens._engine.problem import Problem
from eigenlens._fit.estimates.estimate import POLYCHORIC, Estimated
from eigenlens._fit.estimates.observed import BLOCK_CELLS
from eigenlens._fit.estimates.pair_sums import made_definite
from eigenlens._fit.estimates.pairwise import require_shared_rows, solve_standardised
from eigenlens._text import say
from eigenlens._text.arguments import excluding, without
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

MOST_ANSWERS = 12
_LARGEST = 0.9999
_FAR = 12.0
"""A threshold beyond which no probability is left."""
_LEAST_PROBABILITY = 1e-14
"""A cell's probability is a difference of four numbers, and below this it is their rounding."""
_PAIRS_AT_ONCE = 512


def from_answers(rows: Rows, names: list[str], problem: Problem) -> Estimated:
    """``problem`` holds the mean and variance of each column of ``rows``."""
    answers = rows.reduce(_answers_in, lambda a, b: [*map(_capped, map(np.union1d, a, b))])
    if many := [name for name, own in zip(names, answers, strict=True) if len(own) > MOST_ANSWERS]:
        message = say("polychoric.too_many_values", columns=many, most=MOST_ANSWERS)
        fewer = [excluding(many)] if len(names) - len(many) > 1 else []
        raise InputError(message, [*fewer, without("polychoric")])
    p, active = len(names), np.flatnonzero(problem.centring.active)
    needed = 4.0 * (p * max(map(len, answers))) ** 2
    memory.require(needed, say("polychoric.tables", p=p), say("stats.use_fewer_columns"))
    tables = rows.reduce(lambda part: _cross_tables(part, answers), add)
    thresholds = tuple(_thresholds(tables[k, k].diagonal()[: len(answers[k])]) for k in range(p))
    tables, names = tables[np.ix_(active, active)], [names[k] for k in active]
    shared = tables.sum(axis=(2, 3))
    require_shared_rows(shared, names)
    matrix, corrected = _correlations(tables)
    matrix, lowest = made_definite(matrix)
    notes = []
    if len(corrected):
        pairs = [say("polychoric.pair", first=names[k], second=names[m]) for k, m in corrected]
        subjects = tuple(names[k] for k in np.unique(corrected))
        notes.append(Note("empty-cells", "info", say("polychoric.empty_cells", pairs=pairs), subjects))
    if lowest:
        notes.append(Note("not-positive-definite", "warning", say("polychoric.indefinite", value=lowest)))
    solution = solve_standardised(problem, matrix, shared)
    if lowest:  # The note says why a repaired matrix has fewer components.
        solution = replace(solution, rank=None)
    return Estimated(POLYCHORIC, solution, tuple(notes), thresholds=thresholds)


def polychoric_matrix(x: Floats, weights: Floats | None = None) -> Floats:
    """That of rows in memory, repaired if it is indefinite. A constant column is unrelated to the others."""
    part = Part(x, weights)
    return made_definite(_correlations(_cross_tables(part, _answers_in(part)))[0])[0]


def information(thresholds: Floats) -> float:
    """g, the share of its latent variable's variance that a column's answers explain.

    Between independent columns, a polychoric correlation has the variance 1 / (n g g′).
    """
    edges = np.r_[-_FAR, thresholds, _FAR]
    shares = np.diff([NormalDist().cdf(edge) for edge in edges])
    return float((np.diff(np.exp(-(edges**2) / 2)) ** 2 / shares).sum() / (2 * np.pi))


def _answers_in(part: Part) -> list[Floats]:
    """Each column's different values, in order."""
    columns = (dense(part.x[:, [k]]).astype(float) for k in range(part.x.shape[1]))
    return [_capped(np.unique(column[~np.isnan(column)])) for column in columns]


def _capped(values: Floats) -> Floats:
    """One more than is allowed is enough to refuse a column."""
    return values[: MOST_ANSWERS + 1]


def _cross_tables(part: Part, answers: list[Floats]) -> Floats:
    """Variables × variables × answers × answers, by one product of 0/1 columns. A gap matches no answer."""
    p, most = len(answers), max(map(len, answers))
    values = np.full((p, most), np.nan)
    for padded, own in zip(values, answers, strict=True):
        padded[: len(own)] = own
    total = np.zeros((p * most, p * most))
    for block in part.blocks(max(4 * BLOCK_CELLS // (p * most), 256)):
        # Single precision counts a block's rows exactly.
        marks = (dense(block.x)[:, :, None] == values).reshape(len(block), -1).astype(np.float32)
        total += marks.T @ marks if block.weights is None else (marks.T * block.weights) @ marks
    return total.reshape(p, most, p, most).transpose(0, 2, 1, 3)


def _thresholds(margins: Floats) -> Floats:
    """The normal quantiles of the shares at or below each answer but the last, along the last axis."""
    running = margins.cumsum(axis=-1)
    shares, places = np.unique(running[..., :-1] / running[..., -1:], return_inverse=True)
    quantile = NormalDist().inv_cdf
    quantiles = [-_FAR if each <= 0 else _FAR if each >= 1 else quantile(each) for each in shares.tolist()]
    return np.array(quantiles)[places].reshape(running[..., :-1].shape)


def _correlations(tables: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The matrix, and the pairs whose empty cells were corrected."""
    matrix, pairs = np.eye(len(tables)), np.argwhere(np.triu(np.ones(tables.shape[:2]), 1))
    corrected = [pairs[:0]]
    for span in spans(len(pairs), _PAIRS_AT_ONCE):
        counts = tables[tuple(pairs[span].T)]
        # Where one of a pair has a single answer, the table says nothing, and the correlation stays 0.
        varies = np.minimum(*((counts.sum(axis=axis) > 0).sum(axis=1) for axis in (1, 2))) > 1
        own, (counts, is_corrected) = pairs[span][varies], _corrected(counts[varies])
        matrix[tuple(own.T)] = matrix[tuple(own.T[::-1])] = _most_likely(counts)
        corrected.append(own[is_corrected])
    return matrix, np.concatenate(corrected)


def _corrected(counts: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """A table in which no two rows disagree (or agree) about the order is most likely at ρ = 1 (or −1).

    One rare answer is enough for that. Such a table is blended with the one that independence expects, until
    its empty cells hold half a row in all. The margins stay. For 2 × 2 it is the usual correction by 0.5.
    """

    def has_discordant_rows(seen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        lower_left = seen[:, ::-1].cumsum(axis=1)[:, ::-1].cumsum(axis=2) > 0
        return np.asarray((seen[:, :-1, 1:] & lower_left[:, 1:, :-1]).any(axis=(1, 2)))

    seen = counts > 0
    is_extreme = ~(has_discordant_rows(seen) & has_discordant_rows(seen[:, :, ::-1]))
    expected = _independent(counts)
    blend = is_extreme * 0.5 / np.maximum((expected * ~seen).sum(axis=(1, 2)), 0.5)
    return counts + blend[:, None, None] * (expected - counts), is_extreme


def _independent(counts: Floats) -> Floats:
    rows, columns = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
    return np.asarray(rows * (columns / rows.sum(axis=1, keepdims=True)))


def _most_likely(counts: Floats) -> Floats:
    """Each table's ρ, by Newton's method on the log-likelihood, with bisection where that would overshoot."""
    shares = counts / counts.sum(axis=(1, 2), keepdims=True)
    h, k = _thresholds(shares.sum(axis=2))[:, :, None], _thresholds(shares.sum(axis=1))[:, None, :]
    squares, products, independent = (h * h + k * k) / 2, h * k, _independent(shares)
    rho, low, high = (np.full(len(counts), start) for start in (0.0, -_LARGEST, _LARGEST))
    moving = np.arange(len(counts))
    while len(moving):
        now, observed = rho[moving], shares[moving]
        gained, first, second = _cell_changes(now, squares[moving], products[moving])
        chances = independent[moving] + gained
        # Far out in the tail, a cell's probability falls at nearly the same rate as its own derivative.
        is_remote = chances < _LEAST_PROBABILITY
        is_too_far = (is_remote & (first == 0) & (observed > 0)).any(axis=(1, 2))
        chances = np.maximum(chances, _LEAST_PROBABILITY)
        rates = np.divide(second, first, out=first / chances, where=is_remote & (first != 0))
        slope = (observed * rates).sum(axis=(1, 2))
        bend = (observed * np.where(is_remote, 0, rates**2 - second / chances)).sum(axis=(1, 2))
        rises = np.where(is_too_far, now < 0, slope > 0)
        low[moving[rises]], high[moving[~rises]] = now[rises], now[~rises]
        with np.errstate(all="ignore"):
            ahead = now + slope / bend
        # A step of at most half the bracket ensures an end.
        width = high[moving] - low[moving]
        is_good = ~is_too_far & (bend > 0) & (abs(ahead - now) <= width / 2)
        rho[moving] = np.where(is_good, ahead, low[moving] + width / 2)
        moving = moving[abs(rho[moving] - now) > np.where(is_good, 1e-6, 1e-8)]
    return rho


def _cell_changes(rho: Floats, squares: Floats, products: Floats) -> list[Floats]:
    """What ρ adds to each cell's probability under independence, and the two derivatives of that by ρ.

    At thresholds (h, k), ``squares`` is (h² + k²) / 2 and ``products`` is h k. The distribution function
    grows with ρ by the density (Plackett, 1954), which is integrated over arcsin ρ.
    """
    rho = rho[:, None, None]
    angle, integral = np.arcsin(rho), np.zeros(squares.shape)
    for node, weight in _quadrature(12 if abs(rho).max() < 0.75 else 64):
        sine = np.sin(angle * node)
        integral += weight * np.exp((products * sine - squares) / (1 - sine * sine))
    rest = 1 - rho * rho
    density = np.exp((products * rho - squares) / rest) / np.sqrt(rest)
    change = density * (rho / rest + (products * (1 + rho * rho) - 2 * rho * squares) / rest**2)
    corners = np.pad(np.stack([integral * angle, density, change]), [(0, 0), (0, 0), (1, 1), (1, 1)])
    return list(np.diff(np.diff(corners, axis=2), axis=3) / (2 * np.pi))


@cache
def _quadrature(count: int) -> list[tuple[float, float]]:
    """Gauss–Legendre nodes and weights for the interval from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return list(zip((nodes + 1) / 2, weights / 2, strict=True))
