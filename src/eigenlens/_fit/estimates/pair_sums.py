"""Sums over the rows that each pair of columns shares, and the matrices that they give."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.parts import Part

_ROUNDING = 1e-12


@dataclass(frozen=True)
class PairSums:
    """Entry (k, l) is a weighted sum over the rows that have both columns. The rows are roughly centred."""

    weights: Floats
    firsts: Floats
    """Σ w x_k."""
    squares: Floats
    """Σ w x_k²."""
    products: Floats

    @classmethod
    def of(cls, part: Part) -> Self:
        seen = ~np.isnan(part.x)
        x, counted = np.where(seen, part.x, 0), seen * part.frequencies[:, None]
        return cls(seen.T @ counted, x.T @ counted, (x * x).T @ counted, x.T @ (x * counted))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    @property
    def means(self) -> Floats:
        return self._means.diagonal()

    def covariances(self) -> Floats:
        """About each pair's own means; 0 for a pair with too few rows."""
        return _ratio(self._scatter, self.weights - 1)

    def correlations(self) -> Floats:
        """With each pair's own deviations; 0 where a column is constant on the pair's rows."""
        scatter = self.squares - self.firsts * self._means
        spread = np.sqrt(np.where(scatter > _ROUNDING * self.squares, scatter, 0))
        matrix = np.clip(_ratio(self._scatter, spread * spread.T), -1, 1)
        np.fill_diagonal(matrix, 1)
        return matrix

    @property
    def _means(self) -> Floats:
        return _ratio(self.firsts, self.weights)

    @property
    def _scatter(self) -> Floats:
        scatter = self.products - self.firsts * self._means.T
        return (scatter + scatter.T) / 2


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0))


def made_definite(matrix: Floats) -> tuple[Floats, float]:
    """A matrix of unit diagonal with its negative eigenvalues zeroed and that diagonal restored.

    Also the most negative eigenvalue, or 0 if the matrix needed no repair.
    """
    values, vectors = np.linalg.eigh(matrix)
    if values[0] >= -_ROUNDING * values[-1]:
        return matrix, 0.0
    factor = vectors * np.sqrt(np.maximum(values, 0))
    factor /= np.linalg.norm(factor, axis=1, keepdims=True)
    return factor @ factor.T, float(values[0])
