"""What a solver is given."""

from dataclasses import dataclass

import numpy as np

from eigenlens._engine.centring import Centring, Scaling
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Shape
from eigenlens._engine.records import cached_property, updated

_SHARE_ROUNDING = 1e-12


@dataclass(frozen=True)
class Wanted:
    """A number of components, or a share of the variance, or (with neither) all of them."""

    count: int | None = None
    variance: float | None = None

    def few_of(self, size: int) -> bool:
        """Whether it may pay to compute only some of ``size`` eigenvectors."""
        return self.variance is not None or (self.count is not None and self.count <= size // 4)


@dataclass(frozen=True)
class Problem:
    shape: Shape
    moments: Moments
    scaling: Scaling
    wanted: Wanted
    drift: float = 0.0
    """The rounding of pooling many parts, in units of one QR's. It must not pass for a component."""

    @cached_property
    def centring(self) -> Centring:
        return self._centring_and_noise[0]

    @cached_property
    def _centring_and_noise(self) -> tuple[Centring, Floats]:
        return Centring.with_noise(self.moments, self.shape, self.scaling)

    @cached_property
    def most(self) -> int:
        """The highest rank that the table's size allows."""
        return min(self.moments.rows - 1, int(np.count_nonzero(self.centring.std)))

    @cached_property
    def noise(self) -> Floats:
        """The spread below which each column of X_C holds nothing but rounding."""
        centring, stored = self._centring_and_noise
        # Among few rows, the independent rounding of many columns piles up in the same few directions.
        crowding = max((1 + (self.shape.p / self.moments.rows) ** 0.5) / 4, 1.0)
        noise = crowding * stored * centring.gain
        return noise + 4 * EPS * self.drift * centring.spread if self.drift else noise

    def asking(self, wanted: Wanted) -> "Problem":
        """The same problem for other components, with its cached properties kept."""
        return updated(self, wanted=wanted)

    def count(self, values: Floats, wanted: Wanted | None = None) -> int:
        """How many of these leading eigenvalues are wanted."""
        wanted = wanted or self.wanted
        count = min(wanted.count or self.most, self.most, len(values))
        if wanted.variance is None or wanted.variance == 1:
            return count
        reached = np.cumsum(values[:count]) / self.centring.total_variance
        return min(int((reached < wanted.variance - _SHARE_ROUNDING).sum()) + 1, count)
