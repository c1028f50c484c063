"""The few rows worth naming, from one pass over any number of them."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, dense
from eigenlens._geometry.cloud import labels_at
from eigenlens._sources.chunks import Chunk, Request
from eigenlens._sources.source import Source
from eigenlens._stats.outliers import Monitor

_MOST_ROWS = 10
_MOST_CAUSES = 3
_ENOUGH_EXPLAINED = 0.6


@dataclass(frozen=True)
class Cause:
    k: int
    value: float
    expected: float
    """The variable's mean for T²; for Q, its value in the row that the components rebuild."""


@dataclass(frozen=True)
class Standout:
    label: str
    t2: float
    q: float
    excess: float
    """The larger of the two statistics, as a multiple of its limit."""
    by_q: bool
    causes: tuple[Cause, ...]
    """The variables that make up most of that statistic."""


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
        judged = monitor.judge(chunk)
        statistics = np.column_stack([judged["t2"], judged["q"]])
        own, new = ([limits.t2, limits.q or np.inf] for limits in (monitor.limits, monitor.new_limits))
        ratios = statistics / np.where(chunk.frequencies[:, None] > 0, own, new)
        flagged = np.flatnonzero(judged["flagged"])
        worst = flagged[np.argsort(-ratios[flagged].max(axis=1), kind="stable")[:_MOST_ROWS]]
        rows = []
        for i, label in zip(worst, labels_at(chunk, worst), strict=True):
            (t2, q), by_q = statistics[i], bool(ratios[i].argmax())
            causes = _causes(monitor, dense(chunk.x[[i]]).astype(float), by_q)
            rows.append(Standout(label, t2, q, ratios[i].max(), by_q, causes))
        return Standouts(int((~np.isnan(judged["t2"])).sum()), len(flagged), tuple(rows))

    return source.combine(look, Standouts.__add__, Request(labels=True))


def _causes(monitor: Monitor, row: Floats, by_q: bool) -> tuple[Cause, ...]:
    basis = monitor.basis
    parts = (monitor.q_parts if by_q else monitor.t2_parts)(row)[0]
    expected = basis.rebuild(basis.scores(row), range(len(basis.values)))[0] if by_q else basis.centring.mean
    largest = np.argsort(-parts, kind="stable")[:_MOST_CAUSES]
    needed = 1 + int((parts[largest].cumsum() < _ENOUGH_EXPLAINED * parts.sum()).sum())
    return tuple(Cause(int(k), row[0, k], expected[k]) for k in largest[:needed])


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
