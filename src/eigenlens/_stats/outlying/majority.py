"""The rows that follow the majority, in a table held in memory: ROBPCA (Hubert and others, 2005).

Outliers pull the components towards themselves and so hide each other. Medians of projections do not
move, so they pick the half of the rows to start from. That half then takes back every row that it explains.
"""

from dataclasses import replace

import numpy as np

from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import STANDARDISED, UNSCALED, Centring
from eigenlens._engine.matrices import Floats
from eigenlens._stats.counting.recommendation import NEGLIGIBLE_SHARE, worth_keeping
from eigenlens._stats.outlying.limits import new_limits
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import NotApplicableError

_MAD_TO_SD = 1.4826
_DIRECTIONS = 100
_MOST_COMPONENTS = 50
_ROWS_PER_COMPONENT = 5
_FARTHEST = 1e3
_ROUNDS = 20
_ROUNDING = 1e-12


def robust_refusal(cause: str, **values: object) -> NotApplicableError:
    return NotApplicableError(say(f"robust.{cause}", **values), [without("robust")])


def robust_spread(x: Floats) -> Floats:
    """Each column's MAD as a standard deviation; the standard deviation itself where most cells are equal."""
    offsets = x - np.median(x, axis=0)
    mad = _MAD_TO_SD * np.median(abs(offsets), axis=0)
    return np.asarray(np.where(mad > 0, mad, offsets.std(axis=0, ddof=1)))


def find_majority(x: Floats, divisors: Floats, count: int | None, level: float) -> Monitor:
    """The components of the majority of ``x``, with limits that its kind of row keeps within at ``level``.

    The search is in units of the ``divisors``, with ``count`` components or as many as the rows allow.
    """
    centre, rng = np.median(x, axis=0), np.random.default_rng(0)
    z = (x - centre) / np.where(divisors > 0, divisors, np.inf)
    if z.any(axis=1).mean() <= 0.5:
        raise robust_refusal("no_majority")
    z = _with_wild_rows_shortened(z)
    steps = _tie_steps(z)
    # A wide table is searched in the few dimensions that its rows span.
    span = _axes(z)[1] if z.shape[1] > len(z) else None
    rows, blurred = (
        each if span is None else each @ span for each in (z, z + steps * rng.uniform(-0.5, 0.5, z.shape))
    )
    excess = _outlyingness(blurred, rng)
    inside = excess <= np.sort(excess)[len(z) // 2 + 1]
    for _ in range(3):
        excess = _excess(blurred, _fitted(blurred[inside], count, z.shape[1]))
        inside = excess <= max(1, np.sort(excess)[len(z) // 2 + 1])
    for _ in range(_ROUNDS):
        basis = _fitted(rows[inside], count, z.shape[1])
        limits = new_limits(basis, level)
        limits = limits._replace(q=max(limits.q, NEGLIGIBLE_SHARE * basis.centring.total_variance))
        t2, q = _distances(rows, basis)
        accepted = (t2 <= limits.t2) & (q <= limits.q)
        if not (accepted & ~inside).any():
            break
        inside |= accepted
    mean, vectors = basis.centring.mean, basis.vectors
    if span is not None:
        mean, vectors = span @ mean, span @ vectors
    centring = Centring(centre + mean * divisors, np.zeros(len(centre)), divisors, STANDARDISED)
    return Monitor(replace(basis, centring=centring, vectors=vectors), limits, limits)


def _with_wild_rows_shortened(z: Floats) -> Floats:
    """At a thousand times the usual length a row is still an outlier, but costs the others no digits."""
    sizes = abs(z).max(axis=1)
    most = _FARTHEST * np.median(sizes[sizes > 0])
    return np.asarray(z * (most / np.maximum(sizes, most))[:, None])


def _tie_steps(z: Floats) -> Floats:
    """For a column in which most cells are equal, as with yes and no, the step to its next value.

    Half of the rows would all agree there, and then accept no other. So the search blurs it by this much.
    """
    coarse = np.flatnonzero(((z == 0).mean(axis=0) > 0.5) & ((z != 0).mean(axis=0) > 0.02))
    steps = np.zeros(z.shape[1])
    steps[coarse] = np.where(z[:, coarse] == 0, np.inf, abs(z[:, coarse])).min(axis=0)
    return 2 * steps


def _axes(z: Floats) -> tuple[Floats, Floats]:
    """The eigenpairs of ZᵀZ that are more than rounding, largest first."""
    tall = z.shape[1] <= len(z)
    values, vectors = np.linalg.eigh(z.T @ z if tall else z @ z.T)
    real = np.flatnonzero(values > _ROUNDING * values[-1])[::-1]
    values, vectors = values[real], vectors[:, real]
    return values, vectors if tall else z.T @ vectors / np.sqrt(values)


def _outlyingness(z: Floats, rng: np.random.Generator) -> Floats:
    """Stahel and Donoho's: the most MADs that a row lies from the median, in any direction tried."""
    n, centred = len(z), z - z.mean(axis=0)
    values, vectors = _axes(centred)
    most = min(max(n // _ROWS_PER_COMPONENT, 2), _MOST_COMPONENTS)
    white = centred @ (vectors[:, :most] / np.sqrt(values[:most]))
    first, second = rng.integers(n, size=(2, _DIRECTIONS))
    towards_rows = white @ white[rng.permutation(n)[:_DIRECTIONS]].T
    # A group of outliers skews the direction that it lies in. These steps climb towards the greatest skew.
    skewed = np.hstack([white, towards_rows[:, : _DIRECTIONS // 5]])
    for _ in range(5):
        skewed = white @ (white.T @ (skewed / np.maximum(abs(skewed).max(axis=0), _ROUNDING)) ** 2)
    lines = np.hstack([centred @ (z[first] - z[second]).T, white, towards_rows, skewed]).T.copy()
    offsets = abs(lines - np.median(lines, axis=1, keepdims=True))
    spreads = np.maximum(np.median(offsets, axis=1), 1e-6 * offsets.mean(axis=1))
    return np.asarray((offsets[spreads > 0] / spreads[spreads > 0, None]).max(axis=0))


def _fitted(z: Floats, count: int | None, p: int) -> Basis:
    n, mean = len(z), z.mean(axis=0)
    values, vectors = _axes(z - mean)
    if not len(values):
        raise robust_refusal("no_majority")
    values, shares = values / (n - 1), values / values.sum()
    if count is None and p > min(n // _ROWS_PER_COMPONENT, _MOST_COMPONENTS):
        count = min(int((shares.cumsum() < 0.9).sum()) + 1, 10)
    count = min(count or p, worth_keeping(shares, p), max(n // _ROWS_PER_COMPONENT, 2), _MOST_COMPONENTS)
    centring = Centring(mean, np.zeros(len(mean)), z.std(axis=0, ddof=1), UNSCALED)
    return Basis(centring, values, vectors, Residual(), n, n).first(count)


def _distances(z: Floats, basis: Basis) -> tuple[Floats, Floats]:
    """T² and Q. A column that is constant in the majority counts too: other values there are outlying."""
    centred = z - basis.centring.mean
    scores = centred @ basis.vectors
    return (scores**2 / basis.values).sum(axis=1), ((centred - scores @ basis.vectors.T) ** 2).sum(axis=1)


def _excess(z: Floats, basis: Basis) -> Floats:
    """Each row's distance as a multiple of ROBPCA's 97.5 % cut-offs, which are set from medians."""
    from scipy.special import chdtri

    (t2, q), k = _distances(z, basis), len(basis.values)
    roots = np.cbrt(q)  # about normal (Wilson and Hilferty)
    q_limit = (np.median(roots) + 1.96 * _MAD_TO_SD * np.median(abs(roots - np.median(roots)))) ** 3
    t2_limit = max(np.median(t2), _ROUNDING) * chdtri(k, 0.025) / chdtri(k, 0.5)
    return np.maximum(t2 / t2_limit, q / max(q_limit, NEGLIGIBLE_SHARE * basis.centring.total_variance))
