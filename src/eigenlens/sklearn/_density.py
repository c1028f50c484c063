"""The normal distribution of probabilistic PCA (Tipping and Bishop, 1999), in the data's own units."""

from dataclasses import dataclass

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, Matrix


@dataclass(frozen=True)
class Density:
    """Variance λ_j along each kept component, and ``noise`` in every other direction of X_C."""

    basis: Basis
    noise: float

    @property
    def singular(self) -> bool:
        return not (self._variances.all() and (self.noise or not self._others))

    def covariance(self) -> Floats:
        """U (Λ − σ²) Uᵀ + σ² I."""
        return self._matrix(self._variances, self.noise, self.basis.centring.divisor)

    def precision(self) -> Floats:
        """The inverse, which has the same axes and the reciprocal variances."""
        rest = 1 / self.noise if self._others else 0
        return self._matrix(1 / self._variances, rest, 1 / self.basis.centring.divisor)

    def logarithm(self, x: Matrix) -> Floats:
        """The log density at each row. No p × p matrix is formed."""
        unit, scores = self.basis.centring.divisor, self.basis.scores(x)
        terms = (scores**2 / self._variances).sum(axis=1) + np.log(self._variances).sum()
        if self._others:
            terms += self.basis.squared_distances(x, scores) / self.noise + self._others * np.log(self.noise)
        return np.asarray(-(terms + len(unit) * np.log(2 * np.pi)) / 2 - np.log(unit).sum())

    @property
    def _variances(self) -> Floats:
        return np.maximum(self.basis.values, self.noise)

    @property
    def _others(self) -> int:
        return len(self.basis.vectors) - len(self.basis.values)

    def _matrix(self, along: Floats, elsewhere: float, unit: Floats) -> Floats:
        axes = self.basis.vectors * unit[:, None]
        matrix = (axes * (along - elsewhere)) @ axes.T
        matrix[np.diag_indices(len(unit))] += elsewhere * unit**2
        return matrix
