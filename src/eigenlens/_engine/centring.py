"""From stored rows to X_C, and the products with X_C that never form it whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import EPS, Floats, Matrix, dense, is_sparse, row_range, spans, transposed
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Shape
from eigenlens._engine.records import cached_property

_BLOCK_CELLS = 2**16


def storage_noise(mean: Floats, std: Floats, shape: Shape) -> Floats:
    """The spread that rounding alone gives each column: that of its type, and that of our arithmetic."""
    size, resolution = np.hypot(mean, std), shape.resolution
    if np.count_nonzero(past_exact := size > 2.0**53):  # whole numbers are rounded from there on
        resolution = np.where(past_exact, np.maximum(resolution, EPS), resolution)
    noise: Floats = (resolution + resolution) * size + 32 * EPS * shape.p**0.5 * std
    return noise


@dataclass(frozen=True, eq=False)
class Scaling:
    """How each column's divisor follows from its standard deviation d: it is d^power / √weight."""

    power: float = 0.0
    """0 leaves the units alone, 1 standardises, and ½ is Pareto scaling."""
    weights: Floats | None = None
    """What each column's variance is then multiplied by; ``None`` if all are 1."""

    @property
    def standardises(self) -> bool:
        """Whether S is the correlation matrix."""
        return self.power == 1 and self.weights is None

    @cached_property
    def keeps_units(self) -> bool:
        """Whether every divisor is 1."""
        return self.power == 0 and self.weights is None

    @property
    def matrix(self) -> str:
        """What S is called. After any other scaling it is the covariance matrix of the scaled columns."""
        return "correlation" if self.standardises else "covariance"

    def divisors(self, std: Floats) -> Floats:
        """A constant column counts as having a deviation of 1."""
        divisors = np.where(std > 0, std, 1.0) ** self.power if self.power else np.ones(len(std))
        return divisors if self.weights is None else divisors / np.sqrt(self.weights)


UNSCALED, STANDARDISED = Scaling(), Scaling(1.0)


@dataclass(frozen=True)
class Centring:
    """Subtracts each column's mean, and divides by its divisor.

    The mean is ``mean + remainder``. A constant column has ``std`` 0, and is 0 throughout X_C.
    """

    mean: Floats
    remainder: Floats
    std: Floats
    scaling: Scaling

    @classmethod
    def with_noise(cls, moments: Moments, shape: Shape, scaling: Scaling) -> tuple[Self, Floats]:
        """With each column's ``storage_noise``. A column whose spread is within that counts as constant."""
        mean = moments.shift + moments.offset
        # Knuth's two-sum: exactly what the addition above rounded away.
        taken = mean - moments.shift
        remainder = (moments.shift - (mean - taken)) + (moments.offset - taken)
        std = np.sqrt(moments.variances)
        noise = storage_noise(mean, std, shape)
        if np.count_nonzero(real := moments.varies & (std > noise)) < len(std):
            std[~real] = 0
        return cls(mean, remainder, std, scaling), noise

    @cached_property
    def active(self) -> NDArray[np.bool_]:
        return self.std > 0.0

    @cached_property
    def has_constants(self) -> bool:
        return bool(np.count_nonzero(self.std) < len(self.std))

    @cached_property
    def divisor(self) -> Floats:
        """What one unit of X_C is in the data's own units."""
        return self.scaling.divisors(self.std)

    @cached_property
    def gain(self) -> Floats:
        return self.active.astype(float) if self.scaling.keeps_units else self.active / self.divisor

    @cached_property
    def spread(self) -> Floats:
        """√s_kk, the standard deviation of each column of X_C."""
        return self.std if self.scaling.keeps_units else self.std / self.divisor

    @cached_property
    def total_variance(self) -> float:
        return float(self.spread.dot(self.spread))

    @cached_property
    def far(self) -> NDArray[np.bool_]:
        """The columns whose mean would swamp them if it were taken off after a product."""
        return self.active & (abs(self.mean) > 10 * self.std)

    @property
    def suits_single(self) -> bool:
        """Whether products of the columns stay well within the range of float32."""
        sizes = np.concatenate([self.std[self.active], self.spread[self.active]])
        return bool(sizes.min() > 1e-9 and sizes.max() < 1e9 and abs(self.mean).max() < 1e30)

    def select(self, columns: slice | NDArray[np.bool_]) -> "Centring":
        weights = self.scaling.weights
        scaling = self.scaling if weights is None else Scaling(self.scaling.power, weights[columns])
        return Centring(self.mean[columns], self.remainder[columns], self.std[columns], scaling)

    def standardised(self) -> "Centring":
        return Centring(self.mean, self.remainder, self.std, STANDARDISED)

    def apply(self, x: Matrix, dtype: type[np.floating[Any]] = np.float64) -> Floats:
        """The rows of X_C, dense. The mean comes off in float64, whatever the type asked for."""
        x = dense(x)
        out = None if dtype is np.float64 else np.empty_like(x, dtype)
        centred: Floats = np.subtract(x, self.mean, out=out, dtype=float)
        if self._remainder_matters:
            centred -= self.remainder
        if self.has_constants or not self.scaling.keeps_units:
            centred *= self.gain
        return centred

    def undo(self, centred: Floats) -> Floats:
        return np.asarray(centred * self.divisor + self.remainder + self.mean)

    def covariance(self, moments: Moments) -> Floats:
        """S. Scaling is done here, to p × p numbers, and not to the rows."""
        factor = self.gain / (moments.weight - 1) ** 0.5
        matrix: Floats = moments.scatter * factor
        matrix *= factor[:, None]
        matrix.flat[:: len(matrix) + 1] = self.spread * self.spread
        return matrix

    def blocks(self, x: Matrix, at_least: int = 1) -> Iterator[tuple[slice, Floats]]:
        """X_C, a few rows at a time."""
        for span in spans(x.shape[0], max(_BLOCK_CELLS // x.shape[1], at_least)):
            yield span, self.apply(row_range(x, span))

    def times(self, x: Matrix, v: Floats, loops: ModuleType | None = None) -> Floats:
        """X_C v for a p × m matrix: from feature space to data space. A row with a gap gives NaN.

        ``loops`` are Numba's, for a sparse table.
        """
        if is_sparse(x):
            near = v * self._near_gain
            product: Floats = loops.times(x, near) if loops else x @ near
            product -= self.mean @ near
            if self.far.any():
                product += self.select(self.far).apply(x[:, self.far]) @ v[self.far]
            return product
        if x.size <= _BLOCK_CELLS:
            return np.asarray(self.apply(x).dot(v))
        product = np.empty((x.shape[0], v.shape[1]))
        for span, block in self.blocks(x, min(4 * v.shape[1], 256)):
            np.matmul(block, v, out=product[span])
        return product

    def transposed_times(self, x: Matrix, w: Floats, loops: ModuleType | None = None) -> Floats:
        """X_Cᵀ w for an n × m matrix: the way back, before the division by n − 1."""
        if is_sparse(x):
            product: Floats = loops.transposed_times(x, w) if loops else transposed(x) @ w
            product -= np.outer(self.mean, w.sum(axis=0))
            product *= self._near_gain
            if self.far.any():
                product[self.far] = self.select(self.far).apply(x[:, self.far]).T @ w
            return product
        product = np.zeros((x.shape[1], w.shape[1]))
        for span, block in self.blocks(x, min(4 * w.shape[1], 256)):
            product += block.T @ w[span]
        return product

    def squared_lengths(self, x: Matrix) -> Floats:
        """‖x‖² for each row of X_C."""
        if not is_sparse(x):
            lengths = np.empty(x.shape[0])
            for span, block in self.blocks(x):
                lengths[span] = np.einsum("ij,ij->i", block, block)
            return lengths
        # Start from a row of zeros, and let each stored cell replace its column's term.
        gain = self._near_gain[:, 0]
        origin, cells = self.mean * gain, x.astype(float)
        scaled = cells.data * gain[x.indices]
        cells.data = scaled * (scaled - 2 * origin[x.indices])
        lengths = np.maximum(cells.sum(axis=1) + origin @ origin, 0)
        if self.far.any():
            lengths += self.select(self.far).squared_lengths(x[:, self.far].toarray())
        return np.asarray(lengths)

    @cached_property
    def _near_gain(self) -> NDArray[Any]:
        return np.where(self.far, 0.0, self.gain)[:, None]

    @cached_property
    def _remainder_matters(self) -> bool:
        matters = abs(self.remainder) > 16 * EPS * self.std
        return bool(np.count_nonzero(matters & self.active if self.has_constants else matters))
