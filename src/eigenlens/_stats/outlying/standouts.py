"""The few rows worth naming, from one pass over any number of them."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, dense
from eigenlens._fit.gaps import treating
from eigenlens._rows.chunks import Chunk, Request, labels_at
from eigenlens._rows.source import Source
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError

_MOST_ROWS = 10
_MOST_CAUSES = 3
_ENOUGH_EXPLAINED = 0.6
_PLAINLY_UNUSUAL = 2
"""In standard deviations."""
_SLIGHT_SHIFT = 0.1
"""A cell is no cause of T² if it moves the scores by less than this much of what another cell does."""


@dataclass(frozen=True)
class Cause:
    k: int
    value: float
    expected: float
    against: Literal["mean", "others", "components"]
    """What ``expected`` is: the variable's mean, what the row's other cells predict, or for Q the value
    in the row that the components rebuild."""


@dataclass(frozen=True)
class Standout:
    label: str
    t2: float
    q: float
    excess: float
    """The larger of the two statistics, as a multiple of its limit."""
    by_q: bool
    causes: tuple[Cause, ...]
    """The values that account for it. They all have the same ``against``."""


@dataclass(frozen=True)
class Standouts:
    judged: int
    flagged: int
    rows: tuple[Standout, ...]
    """The flagged rows that are farthest past a limit, worst first."""

    def __add__(self, other: "Standouts") -> "Standouts":
        rows = sorted(self.rows + other.rows, key=attrgetter("excess"), reverse=True)[:_MOST_ROWS]
        return Standouts(self.judged + other.judged, self.flagged + other.flagged, tuple(rows))


def find_standouts(source: Source, monitor: Monitor) -> Standouts:
    def look(chunk: Chunk) -> Standouts:
        statistics, _, ratios = monitor.measure(chunk)
        flagged = np.flatnonzero(ratios.max(axis=1) > 1)
        worst = flagged[np.argsort(-ratios[flagged].max(axis=1), kind="stable")[:_MOST_ROWS]]
        rows = []
        for i, label in zip(worst, labels_at(chunk, worst), strict=True):
            (t2, q), by_q = statistics[i], bool(ratios[i].argmax())
            row = dense(chunk.x[[i]]).astype(float)
            causes = _causes_of_q(monitor, row) if by_q else _causes_of_t2(monitor.basis, row)
            rows.append(Standout(label, t2, q, ratios[i].max(), by_q, causes))
        return Standouts(int((~np.isnan(statistics[:, 0])).sum()), len(flagged), tuple(rows))

    found = source.combine(look, Standouts.__add__, Request(labels=True))
    if not found.judged:
        raise NotApplicableError(say("stats.none_to_judge"), treating("impute"))
    return found


def _causes_of_q(monitor: Monitor, row: Floats) -> tuple[Cause, ...]:
    basis, parts = monitor.basis, monitor.q_parts(row)[0]
    expected = basis.rebuild(basis.scores(row), range(len(basis.values)))[0]
    largest = np.argsort(-parts, kind="stable")[:_MOST_CAUSES]
    needed = 1 + int((parts[largest].cumsum() < _ENOUGH_EXPLAINED * parts.sum()).sum())
    return tuple(Cause(int(k), row[0, k], expected[k], "components") for k in largest[:needed])


def _causes_of_t2(basis: Basis, row: Floats) -> tuple[Cause, ...]:
    """The values that are far from their means or, if it is the mixture that is odd, from the other cells.

    Only cells that move the row along the components count, and not those that merely go with them.
    Contributions to T² are not used, because one can be large where the value itself is ordinary.
    """
    centring, u = basis.centring, basis.vectors
    x, y, active = centring.apply(row)[0], basis.scores(row)[0], centring.active
    # The inverse P of S, with the components left out taken as equal. The other cells predict x − Px / P_kk.
    pulls, precisions = u @ (y / basis.values), u**2 @ (1 / basis.values)
    leverage = np.sqrt(precisions)

    def moves_scores(deviations: Floats) -> NDArray[np.bool_]:
        shifts = abs(deviations) * leverage
        return np.asarray(shifts >= _SLIGHT_SHIFT * shifts.max())

    if basis.residual.variance:
        noise = basis.residual.variance * basis.residual.second
        pulls += (x - u @ y) / noise
        precisions += np.maximum(1 - (u**2).sum(axis=1), 0) / noise
    precisions = np.where(active, precisions, np.inf)
    alone = abs(x) / np.where(active, centring.spread, np.inf) * moves_scores(x)
    among = abs(pulls) / np.sqrt(precisions) * moves_scores(pulls / precisions)
    odd_mixture = among.max() > (1.5 if alone.max() >= _PLAINLY_UNUSUAL else 1) * alone.max()
    sizes = among if odd_mixture else alone
    expected = row[0] - pulls / precisions * centring.divisor if odd_mixture else centring.mean
    largest = np.argsort(-sizes, kind="stable")[:_MOST_CAUSES]
    enough = min(max(_PLAINLY_UNUSUAL, 0.7 * sizes.max()), sizes.max())
    return tuple(
        Cause(int(k), row[0, k], expected[k], "others" if odd_mixture else "mean")
        for k in largest[sizes[largest] >= enough]
    )


def extreme_rows(source: Source, basis: Basis) -> list[tuple[str, str]]:
    """For each component, the labels of the fitted rows with the highest and the lowest score."""
    count = len(basis.values)

    def look(chunk: Chunk) -> list[tuple[float, str]]:
        if not len(fitted := np.flatnonzero(chunk.fitted)):
            return [(-np.inf, "")] * (2 * count)
        scores = basis.scores(chunk.x)[fitted]
        heights = np.hstack([scores, -scores])
        return list(zip(heights.max(axis=0), labels_at(chunk, fitted[heights.argmax(axis=0)]), strict=True))

    def higher(a: list[tuple[float, str]], b: list[tuple[float, str]]) -> list[tuple[float, str]]:
        return [max(pair, key=lambda each: each[0]) for pair in zip(a, b, strict=True)]

    labels = [label for _, label in source.combine(look, higher, Request(labels=True))]
    return list(zip(labels[:count], labels[count:], strict=True))
