"""The fitted map without its names. Every table of a result is a short function of these numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Floats, Matrix, is_sparse
from eigenlens._engine.projection import Projection


@dataclass(frozen=True)
class Residual:
    """The eigenvalues left out, as θ₁ = Σλ and the scale-free θ₂/θ₁² and θ₃/θ₁³, where θ_m = Σλᵐ."""

    variance: float = 0.0
    second: float = 0.0
    third: float = 0.0

    def including(self, values: Floats) -> "Residual":
        """With these eigenvalues left out as well."""
        variance = self.variance + float(np.add.reduce(values))
        if variance <= 0:
            return Residual()
        old, new = self.variance / variance, values / variance
        second = self.second * old**2 + float(new.dot(new))
        return Residual(variance, second, self.third * old**3 + float((new * new).dot(new)))


@dataclass(frozen=True)
class Basis:
    centring: Centring
    values: Floats
    """λ, largest first."""
    vectors: Floats
    """U, variables × components."""
    residual: Residual
    n_rows: int
    weight: float
    """Σw, the n of the formulas."""

    @property
    def shares(self) -> Floats:
        return self.values / self.centring.total_variance

    @property
    def cumulative_shares(self) -> Floats:
        return np.minimum(np.cumsum(self.shares), 1)

    @property
    def loadings(self) -> Floats:
        """r_kj = u_kj √λ_j / √s_kk; NaN for a constant column."""
        spread = np.where(self.centring.active, self.centring.spread, np.nan)
        return np.clip(self.vectors * np.sqrt(self.values) / spread[:, None], -1, 1)

    def scores(self, x: Matrix) -> Floats:
        """Y = X_C U."""
        return self.projection()(x)

    def projection(
        self, *, whiten: bool = False, dtype: type[np.floating[Any]] = np.float64, single: bool = False
    ) -> Projection:
        """``single`` says that the table was in float32, so that the promise is that of float32."""
        axes = self.vectors / np.sqrt(self.values) if whiten else self.vectors
        variances = (1.0 if whiten else self.values) if single else 0.0
        return Projection(self.centring, axes, dtype, np.inf if dtype is np.float32 else variances)

    def squared_distances(self, x: Matrix, scores: Floats) -> Floats:
        """‖x − U y‖² for each row: what the kept components leave of it."""
        if is_sparse(x):  # expanded, since the residual itself is dense
            inside = np.einsum("ij,ij->i", scores, 2 * scores - scores @ (self.vectors.T @ self.vectors))
            return np.asarray(np.maximum(self.centring.squared_lengths(x) - inside, 0))
        distances = np.empty(len(x))
        for span, block in self.centring.blocks(x, at_least=64):
            block -= scores[span] @ self.vectors.T
            distances[span] = np.einsum("ij,ij->i", block, block)
        return distances

    def rebuild(self, scores: Floats, components: Sequence[int]) -> Floats:
        """Y Uᵀ from the scores on these components, in the data's own units."""
        return self.centring.undo(scores @ self.vectors[:, list(components)].T)

    def first(self, count: int) -> Self:
        """The leading components only; the others join the residual."""
        if count >= len(self.values):
            return self
        residual = self.residual.including(self.values[count:])
        vectors = self.vectors[:, :count].copy(order="F")
        return replace(self, values=self.values[:count], vectors=vectors, residual=residual)

    def signed(self, signs: Floats) -> Self:
        return replace(self, vectors=self.vectors * signs + 0.0)
