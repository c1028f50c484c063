"""What the estimator remembers besides its public attributes, and the plain data that it is pickled as."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import Centring, Scaling
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments
from eigenlens._fit.estimates.merged import Pool, without_products
from eigenlens._fit.migration import migrated_estimator, stand_in_for_pickled_classes
from eigenlens._text import say
from eigenlens._text.errors import InputError

WIDEST_SCATTER = 256
"""Up to this many columns ``fit`` may keep the p × p scatter, which adds 0.5 MB to a saved estimator."""

stand_in_for_pickled_classes()


@dataclass(frozen=True)
class Tally:
    """What lets ``partial_fit`` go on: a ``Pool`` whose root is found only when more rows come."""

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


def as_plain_data(attributes: dict[str, Any]) -> dict[str, Any]:
    """The estimator's attributes with only arrays, numbers and text, which name no class of this package."""

    def fields(record: object, *names: str) -> dict[str, Any]:
        return {name: getattr(record, name) for name in names}

    state, inner = dict(attributes), {}
    if exact := state.pop("_exact", None):
        inner["centring"] = fields(exact, "mean", "remainder", "std") | {"power": exact.scaling.power}
    if residual := state.pop("_residual", None):
        inner["residual"] = fields(residual, "variance", "second", "third")
    if tally := state.pop("_tally", None):
        sums = ("rows", "weight", "shift", "offset", "scatter", "rounding", "varies", "gaps", "dropped")
        inner["moments"] = fields(tally.moments, *sums)
        inner["tally"] = fields(tally, "resolution", "dtype", "root", "rank", "rounding", "joins")
    return {**state, "_inner": inner}


def from_plain_data(state: dict[str, Any]) -> dict[str, Any]:
    """The estimator's attributes, from what any release pickled."""
    state = dict(state) if "_inner" in state else migrated_estimator(state)
    inner = state.pop("_inner")
    if exact := inner.get("centring"):
        state["_exact"] = Centring(exact["mean"], exact["remainder"], exact["std"], Scaling(exact["power"]))
    if "residual" in inner:
        state["_residual"] = Residual(**inner["residual"])
    if "tally" in inner:
        state["_tally"] = Tally(Moments(**inner["moments"]), **inner["tally"])
    return state
