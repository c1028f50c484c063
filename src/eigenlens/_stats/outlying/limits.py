"""Control limits for T² and Q, for normal rows. They need only what a saved model holds.

Below, n = Σw, k is the number of components kept, and θ_m = Σλᵐ over the eigenvalues left out.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._stats.bisection import crossing

_gauss_legendre = cache(np.polynomial.legendre.leggauss)


class Limits(NamedTuple):
    t2: float
    q: float

    def at_least(self, other: "Limits | None") -> "Limits":
        return Limits(max(self.t2, other.t2), max(self.q, other.q)) if other else self


def fitted_limits(basis: Basis, level: float) -> Limits:
    """For the rows of the fit, which have pulled the mean and the axes towards themselves."""
    from scipy.special import betaincinv

    n, k = basis.weight, len(basis.values)
    farthest = (n - 1) ** 2 / n
    t2 = farthest * betaincinv(k / 2, (n - k - 1) / 2, level)
    q = farthest * basis.residual.variance * _fitted_share(basis, level) if basis.residual.variance else 0
    return Limits(float(t2), max(float(q), _rounding(basis)))


def new_limits(basis: Basis, level: float) -> Limits:
    """For rows that the fit has not seen."""
    from scipy.special import fdtri

    n, k = basis.weight, len(basis.values)
    t2 = k * (n + 1) * (n - 1) / (n * (n - k)) * fdtri(k, n - k, level)
    q = _new_mean(basis) * _new_ratio(basis, level) if basis.residual.variance else 0
    return Limits(float(t2), max(float(q), _rounding(basis)))


def matched_limits(basis: Basis, moments: Floats | None, level: float) -> Limits | None:
    """Those of a χ² with the mean and variance that the rows showed (Box), if the model knows these."""
    from scipy.special import chdtri

    k = len(basis.values)
    if moments is None or len(known := moments[4 * k - 4 : 4 * k]) < 4:
        return None
    t2, q = (
        variance / (2 * mean) * chdtri(2 * mean**2 / variance, 1 - level) if mean > 0 < variance else mean
        for mean, variance in known.reshape(2, 2)
    )
    q = 0 if k == basis.centring.active.sum() else q * basis.centring.total_variance
    return Limits(float(t2), max(float(q), _rounding(basis)))


def _fitted_share(basis: Basis, level: float) -> float:
    """The quantile of Σ (λ_j / θ₁) v_j², for v uniform on the sphere in n − 1 dimensions.

    That is how a fitted row lies, given the eigenvalues. The part of ‖v‖² outside the k kept dimensions is
    a Beta variable. So is the sum within that part, shifted and scaled, once two values with the same three
    moments stand in for its eigenvalues (zeros included). The quantile is that of their product.
    """
    from scipy.special import betainc, betaincinv

    k = len(basis.values)
    size = basis.weight - 1 - k
    second, third = _central_sums(basis, size)
    if second <= 1e-4 / size:  # the eigenvalues left out are as good as equal
        return float(betaincinv(size / 2, k / 2, level) / size)
    skew = third / second**1.5 * np.sqrt(size)
    root = np.hypot(skew, 2)
    high = 2 / (root * (root + skew))  # the share of the eigenvalues that take the higher value
    step = np.sqrt(second / size) * root
    nodes, weights = _gauss_legendre(64)
    outside = betaincinv(size / 2, k / 2, (nodes + 1) / 2)

    def shortfall(scaled: float) -> float:
        beta = np.clip((scaled / outside - 1) / (size * step) + high, 0, 1)
        return float(weights @ betainc(size * high / 2, size * (1 - high) / 2, beta)) / 2 - level

    return crossing(shortfall, -size * step, 2 + size * step) / size


def _central_sums(basis: Basis, size: float) -> tuple[float, float]:
    """Σ (λ − mean)² / θ₁² and Σ (λ − mean)³ / θ₁³, with zeros added to make ``size`` eigenvalues."""
    residual = basis.residual
    return residual.second - 1 / size, residual.third - 3 * residual.second / size + 2 / size**2


def _new_mean(basis: Basis) -> float:
    """The mean Q of new rows: θ₁, and the variance that the kept axes hold only in the sample.

    Out of sample, axis j holds λ_j / |1 + Σ_i λ_i / (λ_j − λ_i) / (n − 1)|² (Ledoit and Péché). The sum is
    over the eigenvalues left out, taken as a semicircle of the right mean and width, which noise gives.
    """
    residual, n, k = basis.residual, basis.weight, len(basis.values)
    values = basis.values / residual.variance
    distances, width = values - residual.second, 2 * np.sqrt(max(residual.third - residual.second**2, 0))
    distances = np.maximum(distances, 1e-6 * values)
    pull = 2 / (distances * (1 + np.sqrt(1 - (width / distances) ** 2 + 0j)))
    # This count makes the formula exact where the components are strong and so act as regressors.
    freedom = max(n - 1 - k, 1) ** 2 / (n - 1 - k / 2)
    growth = 2 * pull.real / freedom + abs(pull / freedom) ** 2
    mean = residual.variance * (1 + float(values @ (growth / (1 + growth)))) * (1 + 1 / n)
    if power := basis.centring.scaling.power:  # new rows are divided by deviations that they had no part in
        unique = np.maximum(1 - np.nansum(basis.loadings**2, axis=1)[basis.centring.active], EPS)
        mean *= 1 + power * (1 + power) * float(unique @ unique / unique.sum()) / max(n - 3, 1)
    return mean


def _new_ratio(basis: Basis, level: float) -> float:
    """The quantile of Q over its mean: Pearson's three-moment χ², widened as F widens χ²."""
    from scipy.special import chdtri, fdtri

    k = len(basis.values)
    size = max(basis.weight - 1 - k, 3)
    second, third = _central_sums(basis, size)
    # Sample eigenvalues are more spread out than the true ones. These are the unbiased Wishart estimates.
    second *= size**2 / ((size - 1) * (size + 2))
    third *= size**4 / ((size - 1) * (size - 2) * (size + 2) * (size + 4))
    second = float(np.clip(second, 1 / max(basis.centring.active.sum() - k, 1), 1))
    third = float(np.clip(third, second**2, second**1.5))
    shape = second**3 / third**2
    known = 1 + (chdtri(shape, 1 - level) - shape) * third / second
    # The estimate of θ₁ varies, and so does the error of the axes at each new row's scores.
    freedom = 1 / (second / size + k / size**2)
    widening = fdtri(1 / second, freedom, level) / (second * chdtri(1 / second, 1 - level))
    return float(known * widening)


def _rounding(basis: Basis) -> float:
    """The Q that rounding alone gives a row that lies in the plane, as when one column is a total."""
    centring = basis.centring
    if len(basis.values) == centring.active.sum():
        return 0.0
    size = np.hypot(centring.mean, centring.std) * centring.gain
    noise = 64 * EPS * size
    if not basis.residual.variance:
        # A model does not know whether its rows were stored in single precision.
        noise = np.maximum(noise, np.minimum(1e-6 * size, 1e-2 * centring.spread))
    return float(noise @ noise)
