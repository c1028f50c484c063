"""Whether two fits of the same variables differ by more than two samples of one population would.

It needs only what a saved model holds. A difference counts if it is both beyond chance and large enough
to matter, since with enough rows any two fits differ, and real rows are never quite normal.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats

CONGRUENT = 0.95
"""From this congruence on, two components are by custom read as the same."""
_CHANCE = 0.005
"""For each kind of difference, over all its variables or components."""
_LEAST_SHIFT, _LEAST_RATIO, _LEAST_COMMUNALITY = 0.2, 1.25, 0.25
_LEAST_TAILS, _LEAST_KURTOSIS = 1.5, 5
"""A covariance is taken to vary at least this much more than in normal rows, whose kurtosis is 3."""


@dataclass(frozen=True, eq=False)
class Side:
    """One fit, over the shared variables."""

    basis: Basis
    """Its ``weight`` is the number of equal, independent rows that it is worth."""
    kurtosis: Floats
    unweighted_mean: Floats
    loadings: Floats
    """Those that are compared, which may be rotated. Their scores of unit variance are X_C ``directions``."""
    directions: Floats
    is_rotated: bool
    efficiency: float
    """Under 1 where the correlations are polychoric, and vary more than Pearson's."""


@dataclass(frozen=True, eq=False)
class Differences:
    congruence: Floats
    angles: Floats
    mean_shift: Floats
    std_ratio: Floats
    structure: Literal["same", "mixed", "different", "unclear"]
    """``mixed``: the components span the same space, but do not match one to one."""
    partners: NDArray[np.intp]
    """For each judged component of the first fit, the most congruent one of the second."""
    changed: NDArray[np.intp]
    """The judged components that the second fit lacks, beyond doubt."""
    moved: NDArray[np.intp]
    """The variables whose mean has moved, the farthest first."""
    respread: NDArray[np.intp]
    """Those whose standard deviation has changed."""
    moved_along: NDArray[np.intp]
    """The components of the first fit along which the mean has moved."""
    recoupled: NDArray[np.intp]
    """The variables that follow the components much more or less closely, as a failed sensor does."""

    @property
    def drifted(self) -> bool:
        return any(map(len, (self.changed, self.moved, self.respread, self.moved_along, self.recoupled)))


def find_differences(first: Side, second: Side) -> Differences:
    """For the same variables, in the same order. Without the fits' n, only sizes are judged."""
    from scipy.linalg import subspace_angles
    from scipy.special import stdtrit

    a, b, is_rotated = first.basis, second.basis, first.is_rotated or second.is_rotated
    active = a.centring.active & b.centring.active
    ours, theirs = (unit_columns(side.loadings[active]) for side in (first, second))
    congruence = np.clip(ours.T @ theirs, -1, 1)
    count = min(congruence.shape) if is_rotated else _judged(a, b)
    # The sampling variance of the difference between two covariances, as a multiple of a normal row's.
    noise = sum(_tails(side, count) / ((side.basis.weight - 1) * side.efficiency) for side in (first, second))
    matched = abs(congruence[:count]).max(axis=1) >= CONGRUENT
    beyond_chance = _turned(a, b, count, noise) if np.isfinite(noise) else np.ones(count, bool)
    # What is left of each component when it is rebuilt from as many of the other fit's.
    rebuilt = np.linalg.qr(theirs if is_rotated else theirs[:, :count])[0].T @ ours[:, :count]
    spanned = count < active.sum() and (np.linalg.norm(rebuilt, axis=0) >= CONGRUENT).all()
    # A rotated component is a mixture of all the kept ones, so any of those may have changed it.
    is_turned = beyond_chance.any() if is_rotated else beyond_chance
    changed = np.flatnonzero(~matched & is_turned & (not spanned))

    def beyond(effects: Floats, variances: Floats | float, least: float) -> NDArray[np.intp]:
        limit = -stdtrit(min(a.weight, b.weight) - 1, _CHANCE / 2 / len(effects))
        found = np.flatnonzero(abs(effects) > np.fmax(limit * np.sqrt(variances), least))
        return found[np.argsort(-abs(effects[found]), kind="stable")]

    with np.errstate(all="ignore"):
        carried = np.array([(each.first(count).loadings ** 2).sum(axis=1) for each in (a, b)])
        # Fisher's z of each variable's multiple correlation with the components.
        coupling = np.diff(np.arctanh(np.sqrt(np.minimum(carried, 0.99))), axis=0)[0]
        coupling *= abs(carried[1] - carried[0]) >= _LEAST_COMMUNALITY
        coupling *= any(_is_well_cut(each.first(count), noise) for each in (a, b))
        step = (b.centring.mean - a.centring.mean) + (b.centring.remainder - a.centring.remainder)
        shift, ratio = step / a.centring.std, b.centring.std / a.centring.std
        per_unit = first.directions[:, :count] * a.centring.gain[:, None]
        # The variance of the second fit's rows along the first's components, as far as its own show it.
        cross = (b.vectors * np.sqrt(b.values)).T @ (per_unit * b.centring.divisor[:, None])
        along_b = (cross**2).sum(axis=0)
        kurtoses = [np.maximum(side.kurtosis, _LEAST_KURTOSIS) for side in (first, second)]
        coupling_variance = kurtoses[0] / 3 / (a.weight - 1) + kurtoses[1] / 3 / (b.weight - 1)
        # That of ln s is (kurtosis − 1) / 4n. A sample that misses a long tail shows too little of both
        # spread and kurtosis, so each side is taken to have the larger kurtosis.
        log_ratio_variance = (np.maximum(*kurtoses) - 1) / 4 * (1 / (a.weight - 1) + 1 / (b.weight - 1))
        return Differences(
            congruence,
            np.sort(np.degrees(subspace_angles(a.vectors, b.vectors))),
            np.where(a.centring.active, shift, np.nan),
            ratio,
            "same" if matched.all() else "mixed" if spanned else "different" if len(changed) else "unclear",
            abs(congruence[:count]).argmax(axis=1),
            changed,
            beyond(shift, 1 / a.weight + np.nan_to_num(ratio, posinf=0) ** 2 / b.weight, _LEAST_SHIFT),
            beyond(np.log(ratio), log_ratio_variance, np.log(_LEAST_RATIO)),
            beyond(step @ per_unit, 1 / a.weight + np.maximum(along_b, 1) / b.weight, _LEAST_SHIFT),
            beyond(coupling, np.maximum(noise, coupling_variance), 0),
        )


def _tails(side: Side, count: int) -> float:
    """How much more the covariances behind the judged components vary than in normal rows."""
    squares = unit_columns(side.basis.vectors[:, :count]) ** 2
    return max(float((side.kurtosis @ squares).max()) / 3, _LEAST_TAILS)


def unit_columns(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=0)
    return np.asarray(matrix / np.where(lengths > 0, lengths, 1))


def _judged(a: Basis, b: Basis) -> int:
    """How many components are judged: those that both kept.

    Where both kept all, the last ones are noise, so it is those above the mean eigenvalue.
    """
    if a.residual.variance or b.residual.variance:
        return min(len(a.values), len(b.values))
    return max(min(int((each.values > each.values.mean()).sum()) for each in (a, b)), 1)


def _turned(a: Basis, b: Basis, count: int, noise: float) -> NDArray[np.bool_]:
    """Which of a's axes are too far from being axes of b for chance.

    By chance, axis j leans towards axis l by an angle of variance λ_j λ_l / (λ_j − λ_l)² / n. So axes of
    nearly equal eigenvalues may mix or trade places freely.
    """
    from scipy.special import chdtri

    k = min(len(a.values), len(b.values))
    a, b = a.first(k), b.first(k)
    leans = (unit_columns(a.vectors[:, :count]).T @ unit_columns(b.vectors)) ** 2
    stiffness = np.minimum(*(_stiffness(each.values[:count, None], each.values) for each in (a, b)))
    statistic, freedom = (leans * stiffness).sum(axis=1), k - 1.0
    if rest := [each for each in (a, b) if each.residual.variance]:
        outside = np.maximum(1 - leans.sum(axis=1), 0)
        statistic += outside * np.min([_stiffness_beyond(each)[:count] for each in rest], axis=0)
        freedom += max(1 / each.residual.second for each in rest)
    return np.asarray(statistic / noise > chdtri(max(freedom, 1), _CHANCE / count))


def _is_well_cut(basis: Basis, noise: float) -> bool:
    """Whether chance turns the last kept axis only a little towards those that were left out."""
    if not basis.residual.variance:
        return False
    return bool(_stiffness_beyond(basis)[-1] * basis.residual.second > 5 * noise)


def _stiffness(values: Floats, others: Floats) -> Floats:
    """(λ_j − λ_l)² / (λ_j λ_l): how strongly two axes resist being mixed by chance."""
    return np.asarray((1 - others / values) * (values / others - 1))


def _stiffness_beyond(basis: Basis) -> Floats:
    """Towards the components that were left out, whose eigenvalues are known only by three sums."""
    residual, values = basis.residual, basis.values / basis.residual.variance
    # The edge of a semicircle with their mean and width, which their sum of cubes also bounds.
    edge = residual.second + 2 * np.sqrt(max(residual.third - residual.second**2, 0))
    largest = min(edge, np.cbrt(residual.third), values[-1])
    return np.asarray((values - largest) ** 2 / (values * residual.second))
