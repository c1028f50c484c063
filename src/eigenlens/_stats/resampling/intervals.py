"""From resampled values to confidence intervals."""

import math

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

_HELD_CELLS = 2**23


def tail_share(level: float, n: float) -> float:
    """The share of the resamples to cut from each end: a little under (1 − level) / 2.

    Resamples spread too little in small samples, so the percentiles are widened as Student's t widens a
    normal interval (Hesterberg's expanded percentile interval).
    """
    from scipy.special import ndtr, stdtrit

    return float(ndtr(stdtrit(n - 1, (1 - level) / 2) * math.sqrt(n / (n - 1))))


class Tails:
    """Two percentiles of arrays that arrive in batches, holding little more than the values beyond them."""

    def __init__(self, resamples: int, share: float) -> None:
        self._place = min(max(share * (resamples + 1) - 1, 0), (resamples - 1) / 2)
        self._depth = int(self._place) + 2
        self._held: list[NDArray[np.floating]] = []

    def floats_needed(self, size: int) -> float:
        return 12.0 * self._depth * size

    def add(self, batch: Floats) -> None:
        self._held.append(np.moveaxis(batch, 0, -1))
        count = sum(each.shape[-1] for each in self._held)
        if count > 4 * self._depth and count * batch[0].size > _HELD_CELLS:
            ordered = self._sorted()
            self._held = [ordered[..., : self._depth].copy(), ordered[..., -self._depth :].copy()]

    def bounds(self) -> tuple[Floats, Floats]:
        ordered, (index, part) = self._sorted(), divmod(self._place, 1)
        lower, upper = (
            side[..., int(index)] * (1 - part) + side[..., int(index) + 1] * part
            for side in (ordered, ordered[..., ::-1])
        )
        return lower, upper

    def _sorted(self) -> Floats:
        joined = np.empty((*self._held[0].shape[:-1], sum(each.shape[-1] for each in self._held)))
        np.concatenate(self._held, axis=-1, out=joined)
        joined.sort()
        return joined


def eigenvalue_intervals(values: Floats, resampled: Floats, share: float) -> Floats:
    """λ / c to λ · c, where all but 2 · ``share`` of the resampled values lie within a factor c of λ.

    A sample overstates its large eigenvalues, and a resample overstates the sample's. Percentiles would
    count that bias twice, and miss the truth on one side; a symmetric interval makes room for it.
    """
    ratios = resampled / values
    # The reciprocal of each factor, which stays finite where a resample has lost the component.
    nearness = np.quantile(np.minimum(ratios, 1) / np.maximum(ratios, 1), 2 * share, axis=0, method="weibull")
    # Too few distinct rows to hold a component say nothing of how large it may be; the earlier ones do.
    upper = np.divide(values, nearness, out=np.full(len(values), np.inf), where=nearness > 0)
    upper = np.minimum.accumulate(upper)
    upper = np.where(np.isfinite(upper), upper, np.maximum(resampled.max(axis=0), values))
    return np.column_stack([values * nearness, upper])
