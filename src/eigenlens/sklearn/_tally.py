"""What ``fit`` remembers so that ``partial_fit`` can go on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments
from eigenlens._fit.estimates.merged import Pool, without_products
from eigenlens._text import say
from eigenlens._text.errors import InputError

WIDEST_SCATTER = 256
"""Up to this many columns ``fit`` may keep the p × p scatter, which adds 0.5 MB to a saved estimator."""


@dataclass(frozen=True)
class Tally:
    """A ``Pool`` whose root is found only when more rows come."""

    moments: Moments
    resolution: Floats
    dtype: np.dtype[Any]
    root: Floats | None = None
    rank: int | None = None
    """Set by a ``fit`` that kept all the variance: so many of its components give the root."""
    rounding: Floats | float = 0.0
    joins: int = 0

    @classmethod
    def after_fit(cls, moments: Moments, basis: Basis, resolution: Floats, dtype: np.dtype[Any]) -> Self:
        whole = basis.residual.variance == 0
        if whole or len(resolution) > WIDEST_SCATTER:
            moments = without_products(moments)
        return cls(moments, resolution, dtype, rank=len(basis.values) if whole else None)

    @classmethod
    def of(cls, pool: Pool, dtype: np.dtype[Any]) -> Self:
        return cls(pool.moments, pool.resolution, dtype, pool.root, None, pool.rounding, pool.joins)

    def pool(self, basis: Basis | None) -> Pool:
        """``basis`` is the estimator's, if it has one yet."""
        if self.root is not None:
            return Pool(self.moments, self.resolution, self.root, self.rounding, self.joins)
        if basis and self.rank is not None and self.rank <= len(basis.values):
            return Pool.of_basis(self.moments, self.resolution, basis.first(self.rank))
        if not self.moments.full:
            raise InputError(say("estimator.cannot_continue", widest=WIDEST_SCATTER))
        return Pool.of_scatter(self.moments, self.resolution)
