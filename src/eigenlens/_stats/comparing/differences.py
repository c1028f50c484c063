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
_TAILS, _TAILS_OF_SPREAD = 1.5, 2
"""How much more a covariance and a variance may vary than in normal rows: a kurtosis of 4 or 5."""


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


def find_differences(a: Basis, b: Basis) -> Differences:
    """For two bases of the same variables, in the same order. Without their n, only sizes are judged."""
    from scipy.special import stdtrit

    active = a.centring.active & b.centring.active
    first, second = (_unit_columns(each.loadings[active]) for each in (a, b))
    congruence, count = np.clip(first.T @ second, -1, 1), _judged(a, b)
    doubt = 1 / (a.weight - 1) + 1 / (b.weight - 1)
    matched = abs(congruence[:count]).max(axis=1) >= CONGRUENT
    beyond_chance = _turned(a, b, count, doubt) if np.isfinite(doubt) else np.ones(count, bool)
    # What is left of each component when it is rebuilt from as many of the other fit's.
    rebuilt = np.linalg.norm(np.linalg.qr(second[:, :count])[0].T @ first[:, :count], axis=0)
    spanned = count < active.sum() and (rebuilt >= CONGRUENT).all()
    changed = np.flatnonzero(~matched & beyond_chance & (not spanned))
    structure: Literal["same", "mixed", "different", "unclear"] = (
        "same" if matched.all() else "mixed" if spanned else "different" if len(changed) else "unclear"
    )

    def beyond(effects: Floats, errors: Floats | float, least: float) -> NDArray[np.intp]:
        limit = -stdtrit(min(a.weight, b.weight) - 1, _CHANCE / 2 / len(effects))
        found = np.flatnonzero(abs(effects) > np.fmax(limit * errors, least))
        return found[np.argsort(-abs(effects[found]), kind="stable")]

    with np.errstate(all="ignore"):
        carried = np.array([(each.first(count).loadings ** 2).sum(axis=1) for each in (a, b)])
        # Fisher's z of each variable's multiple correlation with the components.
        coupling = np.diff(np.arctanh(np.sqrt(np.minimum(carried, 0.99))), axis=0)[0]
        coupling *= abs(carried[1] - carried[0]) >= _LEAST_COMMUNALITY
        coupling *= any(_is_well_cut(each.first(count)) for each in (a, b))
        step = (b.centring.mean - a.centring.mean) + (b.centring.remainder - a.centring.remainder)
        shift, ratio = step / a.centring.std, b.centring.std / a.centring.std
        errors = np.sqrt(1 / a.weight + np.nan_to_num(ratio, posinf=0) ** 2 / b.weight)
        along = (step * a.centring.gain) @ a.vectors[:, :count] / np.sqrt(a.values[:count])
        return Differences(
            congruence,
            _principal_angles(a.vectors, b.vectors),
            np.where(a.centring.active, shift, np.nan),
            ratio,
            structure,
            abs(congruence[:count]).argmax(axis=1),
            changed,
            beyond(shift, errors, _LEAST_SHIFT),
            beyond(np.log(ratio), np.sqrt(_TAILS_OF_SPREAD * doubt / 2), np.log(_LEAST_RATIO)),
            beyond(along, np.sqrt(doubt), _LEAST_SHIFT),
            beyond(coupling, np.sqrt(_TAILS * doubt), 0),
        )


def _unit_columns(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=0)
    return np.asarray(matrix / np.where(lengths > 0, lengths, 1))


def _principal_angles(first: Floats, second: Floats) -> Floats:
    from scipy.linalg import subspace_angles

    return np.asarray(np.sort(np.degrees(subspace_angles(first, second))), float)


def _judged(a: Basis, b: Basis) -> int:
    """How many components are judged: those that both kept.

    Where both kept all, the last ones are noise, so it is those above the mean eigenvalue.
    """
    if a.residual.variance or b.residual.variance:
        return min(len(a.values), len(b.values))
    return max(min(int((each.values > each.values.mean()).sum()) for each in (a, b)), 1)


def _turned(a: Basis, b: Basis, count: int, doubt: float) -> NDArray[np.bool_]:
    """Which of a's axes are too far from being axes of b for chance.

    By chance, axis j leans towards axis l by an angle of variance λ_j λ_l / (λ_j − λ_l)² / n. So axes of
    nearly equal eigenvalues may mix or trade places freely.
    """
    from scipy.special import chdtri

    k = min(len(a.values), len(b.values))
    a, b = a.first(k), b.first(k)
    leans = (_unit_columns(a.vectors[:, :count]).T @ _unit_columns(b.vectors)) ** 2
    # For each pair of components, the smaller of the two fits' resistance to their mixing.
    stiffness = np.minimum(*(_stiffness(each.values[:count, None], each.values) for each in (a, b)))
    statistic, freedom = (leans * stiffness).sum(axis=1), k - 1.0
    if rest := [each for each in (a, b) if each.residual.variance]:
        outside = np.maximum(1 - leans.sum(axis=1), 0)
        statistic += outside * np.min([_stiffness_beyond(each)[:count] for each in rest], axis=0)
        freedom += max(1 / each.residual.second for each in rest)
    return np.asarray(statistic / doubt > _TAILS * chdtri(max(freedom, 1), _CHANCE / count))


def _is_well_cut(basis: Basis) -> bool:
    """Whether chance turns the last kept axis only a little towards those that were left out."""
    if not basis.residual.variance:
        return False
    return bool(_stiffness_beyond(basis)[-1] * basis.residual.second * basis.weight > 10)


def _stiffness(values: Floats, others: Floats) -> Floats:
    return np.asarray((1 - others / values) * (values / others - 1))


def _stiffness_beyond(basis: Basis) -> Floats:
    """Towards the components that were left out, whose eigenvalues are known only by three sums."""
    residual, values = basis.residual, basis.values / basis.residual.variance
    # The edge of a semicircle with their mean and width, which their sum of cubes also bounds.
    edge = residual.second + 2 * np.sqrt(max(residual.third - residual.second**2, 0))
    largest = min(edge, np.cbrt(residual.third), values[-1])
    return np.asarray((values - largest) ** 2 / (values * residual.second))
