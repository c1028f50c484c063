"""What kind of table was analysed. It is decided here once, from the cells as typed, for advice and views."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from eigenlens._advice.glimpse import glimpse
from eigenlens._advice.variable_axis import variable_axis
from eigenlens._engine.matrices import Floats, Matrix, dense, is_sparse
from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of

Kind: TypeAlias = Literal["counts", "spectra", "composition", "ratings", "other"]

_FEWEST_ROWS = 4
_FEWEST_ITEMS, _LONGEST_SCALE = 5, 10
_FEWEST_COUNTED, _MANY_COUNTED = 10, 100
_FEWEST_NAMED_POINTS, _FEWEST_POINTS = 5, 10
_SMOOTH, _RELATED = 0.15, 0.7
"""The roughness below which neighbours make a curve by themselves, and below which they bear out names."""
_LOWEST_WAVELENGTH = 180
_WHOLES = np.array([1, 100, 1000, 1e6])


def table_kind(fit: Fit) -> Kind:
    """``"spectra"`` stands for any variables that are the points of a curve, such as yields by maturity."""
    if "table_kind" not in fit.memo:
        fit.memo["table_kind"] = _kind(fit)
    kind: Kind = fit.memo["table_kind"]
    return kind


def is_smooth(fit: Fit) -> bool:
    """Whether neighbouring variables are so alike that they would be taken for a curve under any names."""
    return _roughness(fit).is_below(_SMOOTH)


def _kind(fit: Fit) -> Kind:
    if categories_of(fit.recipe):
        return "other"
    rows = glimpse(fit, spread=True)
    x = rows.complete if rows else np.empty((0, 0))
    if rows and x.shape[0] < max(_FEWEST_ROWS, rows.typed.shape[0] // 2) and not is_sparse(x):
        x = _filled_with_medians(rows.typed)
    has_cells = x.shape[0] >= _FEWEST_ROWS
    with np.errstate(all="ignore"):
        if fit.estimate.latent or (has_cells and _are_ratings(x)):
            return "ratings"
        if _are_ordered(fit):
            return "spectra"
        if has_cells and _is_composition(x):
            return "composition"
        return "counts" if has_cells and _are_counts(x) else "other"


def _filled_with_medians(x: Floats) -> Floats:
    ascending, present = np.sort(x, axis=0), np.count_nonzero(~np.isnan(x), axis=0)
    medians = ascending[present // 2, np.arange(x.shape[1])] if len(x) else np.nan
    return np.where(np.isnan(x), medians, x)[:, present > 0]


def _are_ratings(x: Matrix) -> bool:
    """Three columns in four hold whole numbers on one short scale, and reach its top."""
    if is_sparse(x) or x.shape[1] < _FEWEST_ITEMS:
        return False
    low, high = x.min(axis=0), x.max(axis=0)
    on_scale = (low >= -_LONGEST_SCALE / 2) & (high <= _LONGEST_SCALE) & (high - low >= 2)
    if on_scale.mean() < 0.75 or (on_scale := on_scale & (x % 1 == 0).all(axis=0)).mean() < 0.75:
        return False
    # Counts of species are small whole numbers too, but most of them are 0, and each has its own highest.
    top, is_mostly_zero = np.median(high[on_scale]), (x[:, on_scale] == 0).mean() > 0.25
    return bool((on_scale & (abs(high - top) <= (0.5 if is_mostly_zero else 1))).mean() >= 0.75)


def _is_composition(x: Matrix) -> bool:
    """No part is negative, and every row adds up to the same, or nearly to 1, 100, 1,000 or a million."""
    if x.shape[1] < 3 or x.min() < 0:
        return False
    totals = _sums(x, axis=1)
    low, middle, high = np.quantile(totals, [0.1, 0.5, 0.9])
    # Beside the range that the totals would have if the parts varied independently.
    slack = (high - low) / (2.56 * np.sqrt(_variances(x).sum()))
    is_nearly_whole = (abs(middle / _WHOLES - 1) < 0.04).any() and high - low < 0.06 * middle
    if is_nearly_whole:
        return bool(slack < 0.6)
    # A year of birth and an age add up to a constant too.
    return bool(slack < 0.02 and high - low < 0.002 * middle and _sums(x, axis=0).max() < 0.9 * totals.sum())


def _are_counts(x: Matrix) -> bool:
    """Many columns of whole numbers from 0, at least as scattered as chance would make them."""
    p, cells = x.shape[1], x.data if is_sparse(x) else x
    if p < _FEWEST_COUNTED or not cells.size or cells.min() < 0 or cells.max() < 3:
        return False
    n, means = x.shape[0], _sums(x, axis=0) / x.shape[0]
    zeros = n - _sums(x > 0, axis=0)
    # Where reads are shared out among genes by estimate, the counts have fractions.
    if (cells % 1).any() and not (p >= 10 * _MANY_COUNTED and zeros.mean() >= 0.05 * n and cells.max() > 100):
        return False
    # A 0/1 answer, a rating or a year varies less than a count with its mean would.
    least = min(0.7, 1 - 2 * (2 / (n - 1)) ** 0.5)
    if (_variances(x) >= least * means)[means > 0].mean() < 0.85:
        return False
    # Some things are counted far more often than others, whereas marks share one scale.
    rare, common = np.quantile(means, [0.1, 0.9])
    are_uneven = common >= 4 * rare
    if p >= _MANY_COUNTED:
        return bool((zeros > 0).mean() >= 0.05 or (are_uneven and rare <= 10)) or depths_differ(x)
    x = dense(x)
    if (x.max(axis=0) == 1).mean() > 0.4:  # dummy variables beside measurements
        return False
    is_patchy = (zeros > 0).mean() >= 0.7 and zeros.mean() >= 0.2 * n
    reaches_low = p >= 2 * _FEWEST_COUNTED and (x.min(axis=0) <= 5).mean() >= 0.25
    return bool(is_patchy or (are_uneven and reaches_low and depths_differ(x)))


def depths_differ(x: Matrix) -> bool:
    """Whether the rows' totals vary severalfold."""
    low, high = np.quantile(_sums(x, axis=1), [0.05, 0.95])
    return bool(high >= 2 * low)


def _sums(x: Matrix, axis: int) -> Floats:
    return np.asarray(x.sum(axis=axis), float)


def _variances(x: Matrix) -> Floats:
    if not is_sparse(x):
        return np.asarray(x.var(axis=0, ddof=1))
    n = x.shape[0]
    return np.asarray((_sums(x * x, axis=0) - _sums(x, axis=0) ** 2 / n) / (n - 1))


def _are_ordered(fit: Fit) -> bool:
    """By how neighbours behave. Names that measure something lower the bar, and wavelengths clear it."""
    if (p := len(fit.recipe.inputs) or fit.shape.p) < _FEWEST_NAMED_POINTS:
        return False
    if p >= _FEWEST_POINTS and is_smooth(fit):
        return True
    axis = variable_axis(fit) if fit.naming.unnamed_width is None else None
    if axis is None or not axis.measured or len(axis.values) < _FEWEST_NAMED_POINTS:
        return False
    steps = np.diff(axis.values.astype(float))
    if len(set(np.sign(steps))) > 1:
        return False
    # Items and genes are numbered one by one too, as in y1, y2, … or 101, 102, …
    is_low = axis.values.astype(float).min() < _LOWEST_WAVELENGTH
    only_counts = is_low and axis.unit in ("", "y") and (abs(steps) == 1).all()
    return not only_counts or _roughness(fit).is_below(_RELATED)


class _Roughness(NamedTuple):
    """How much neighbouring variables differ, over how much any two do: about 1 where order means nothing."""

    plain: float = np.nan
    """By the variance of their difference."""
    of_correlation: float = np.nan
    """Without the part that is due to unequal spreads, which is small wherever columns are sorted by size."""
    is_sorted: bool = False
    """Whether the spreads mostly rise, or mostly fall, from the first column to the last."""

    def is_below(self, limit: float) -> bool:
        # One band of varying height correlates perfectly throughout, so only its shape shows the order.
        is_one_band = self.plain < _SMOOTH / 3 and not self.is_sorted
        return is_one_band or (self.plain < limit and self.of_correlation < max(limit, 0.5))


def _roughness(fit: Fit) -> _Roughness:
    if "roughness" not in fit.memo:
        fit.memo["roughness"] = _measured(*_deviations(fit))
    roughness: _Roughness = fit.memo["roughness"]
    return roughness


def _deviations(fit: Fit) -> tuple[Floats, Floats | float]:
    """Rows whose products are the columns' covariances, and each column's variance beyond those."""
    if (rows := glimpse(fit, spread=True)) is None:
        basis, centring = fit.basis, fit.basis.centring
        x = (basis.vectors * np.sqrt(basis.values)).T * centring.divisor
        return x, np.maximum(centring.std**2 - (x**2).sum(axis=0), 0)
    if is_sparse(x := rows.typed):
        return np.empty((0, 0)), 0.0
    x = rows.complete if len(rows.complete) >= max(_FEWEST_ROWS, len(x) // 2) else _filled_with_medians(x)
    return (x - x.mean(axis=0) if len(x) >= 3 else x[:0]), 0.0


def _measured(x: Floats, noise: Floats | float) -> _Roughness:
    if not len(x) or (p := x.shape[1]) < 3:
        return _Roughness()
    with np.errstate(all="ignore"):
        variances = np.einsum("ij,ij->j", x, x) + noise
        spreads, sums = np.sqrt(variances), x.sum(axis=1)
        near = np.einsum("ij,ij->", x[:, 1:], x[:, :-1]) / (p - 1)
        far = (sums @ sums - (variances - noise).sum()) / (p * (p - 1))
        near_most = spreads[1:] @ spreads[:-1] / (p - 1)
        far_most = (spreads.sum() ** 2 - variances.sum()) / (p * (p - 1))
        plain = ((variances[1:] + variances[:-1]).mean() / 2 - near) / (variances.mean() - far)
        # Columns that are all one variable leave only rounding on both sides.
        if not variances.mean() - far > 1e-10 * variances.mean():
            return _Roughness()
        is_sorted = abs(np.corrcoef(spreads.argsort(kind="stable"), np.arange(p))[0, 1]) > 0.8
        return _Roughness(float(plain), float((near_most - near) / (far_most - far)), bool(is_sorted))
