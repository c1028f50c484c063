"""The numbers that carry one row, one variable and one component through the derivation of PCA.

Sums over rows are taken from the rows, not from the solver, so the lesson shows that they agree.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._engine.solve import Solution
from eigenlens._geometry.attention import shares_after
from eigenlens._geometry.cloud import gather_cloud, labels_at
from eigenlens._geometry.focus import Pair, Row
from eigenlens._sources.chunks import Chunk, Request
from eigenlens._sources.source import Source

_FIRST_ROWS = 12
_ROUNDING = 1e-12


@dataclass(frozen=True)
class FirstRows:
    """The leading rows of the fit, with their entries in x̆_k and y_j."""

    labels: list[str]
    weights: Floats
    x: Floats
    y: Floats

    def __add__(self, other: "FirstRows") -> "FirstRows":
        pairs = (self.weights, other.weights), (self.x, other.x), (self.y, other.y)
        labels = (self.labels + other.labels)[:_FIRST_ROWS]
        return FirstRows(labels, *(np.concatenate(pair)[:_FIRST_ROWS] for pair in pairs))


@dataclass(frozen=True)
class Derivation:
    """Fields carry the symbols of docs/mathematics.md, for the chosen k and j."""

    pair: Pair
    row: Row
    basis: Basis
    first: FirstRows
    n_rows: int
    """The complete rows of the fit, over which every sum runs."""
    n: float
    """Their total weight."""
    xx: float
    """x̆_kᵀ x̆_k; likewise ``xy`` and ``yy``."""
    xy: float
    yy: float
    back: Floats
    """X_Cᵀ y_j / (n − 1)."""
    s: Floats
    """Column k of S."""
    z: Floats
    """S x: the chosen row after one step of attention."""
    shares_after: Floats
    """λ³ / Σ λ³: the kept components' shares after that step."""

    @classmethod
    def of(cls, source: Source, solution: Solution, pair: Pair, row: Row) -> Self:
        basis, centring, k = solution.basis, solution.basis.centring, pair.k
        directions = np.column_stack([_axes(basis, pair), row.centred])

        def look(chunk: Chunk) -> tuple[Any, ...]:
            fitted = chunk.fitted
            x, weights = chunk.x if fitted.all() else chunk.x[fitted], chunk.frequencies[fitted]
            images = centring.times(x, directions)
            labels = list(labels_at(chunk, np.flatnonzero(fitted)[:_FIRST_ROWS]))
            first = FirstRows(labels, weights[:_FIRST_ROWS], *images[:_FIRST_ROWS, :2].T)
            with np.errstate(over="ignore", invalid="ignore"):  # S x is of the order of the data cubed
                sums = centring.transposed_times(x, images * weights[:, None])
            return first, len(weights), float(weights.sum()), float(weights @ images[:, 1] ** 2), sums

        first, n_rows, n, yy, sums = source.combine(
            look,
            lambda a, b: tuple(one + other for one, other in zip(a, b, strict=True)),
            Request(labels=True),
        )
        spread, root = centring.spread, np.sqrt(basis.values[pair.j])
        first = FirstRows(first.labels, first.weights, _tidy(first.x, spread[k]), _tidy(first.y, root))
        s, back, z = sums.T / max(n - 1, _ROUNDING)
        xy = float(_tidy(sums[k, 1], (n - 1) * spread[k] * root))
        s, back = _tidy(s, spread * spread[k]), _tidy(back, spread * root)
        after = shares_after(solution, 1)[: len(basis.values)]
        return cls(pair, row, basis, first, n_rows, n, float(sums[k, 0]), xy, yy, back, s, z, after)

    @property
    def value(self) -> float:
        """λ_j."""
        return float(self.basis.values[self.pair.j])

    @property
    def variance(self) -> float:
        """s_kk."""
        return float(self.basis.centring.spread[self.pair.k] ** 2)

    @property
    def u(self) -> Floats:
        """An entry is rounding only if its loading is: in mixed units a true one can be tiny."""
        return _tidy(self.basis.vectors[:, self.pair.j], self.basis.centring.spread / np.sqrt(self.value))

    @property
    def x(self) -> Floats:
        """The chosen row of X_C."""
        return _tidy(self.row.centred, self.basis.centring.spread)

    @property
    def scores(self) -> Floats:
        """The chosen row's score on every component."""
        return _tidy(self.row.centred @ self.basis.vectors, np.sqrt(self.basis.values))

    @property
    def cross_covariances(self) -> Floats:
        """λ u_k: the chosen variable's covariance with every component."""
        values = self.basis.values
        return _tidy(values * self.basis.vectors[self.pair.k], np.sqrt(values) * np.sqrt(self.variance))


def _tidy(values: Floats, scale: Floats | float) -> Floats:
    """With 0 for whatever is mere rounding beside ``scale``."""
    return np.where(abs(values) < _ROUNDING * scale, 0.0, values)


def sample_of_pairs(source: Source, basis: Basis, pair: Pair) -> Floats:
    """Rows × (y_j, x̆_k), for every fitted row or a uniform sample of them."""
    directions = _axes(basis, pair)[:, ::-1]
    cloud = gather_cloud(source, basis.n_rows, lambda chunk: basis.centring.times(chunk.x, directions))
    return cloud.sample.xy


def _axes(basis: Basis, pair: Pair) -> Floats:
    """f_k and u_j, as columns."""
    return np.column_stack([np.arange(len(basis.vectors)) == pair.k, basis.vectors[:, pair.j]])
