"""How many components to keep: seven rules and one recommendation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens._advice.fit_notes import dominant_column
from eigenlens._advice.suited_steps import shares_one_unit
from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.estimates.cross_validation import MOST_COMPONENTS, cross_validate
from eigenlens._fit.fit import FIRST_LOOK, Fit, all_are_affordable
from eigenlens._fit.model import fit_of
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.labelled import as_text, cached_table, series
from eigenlens._rows.sampling import chosen_variables, sample_rows
from eigenlens._stats.counting.categories import dimensions, shuffled_line
from eigenlens._stats.counting.parallel import can_simulate, null_line, rows_as_noisy_as
from eigenlens._stats.counting.recommendation import (
    Recommendation,
    evidence_in_words,
    method_in_words,
    recommend,
    worth_keeping,
)
from eigenlens._stats.counting.sequential import Step, sequential_test
from eigenlens._stats.latent import attenuated_axes, efficiency
from eigenlens._text import restate, say
from eigenlens._text.arguments import whole_number
from eigenlens._text.errors import NotApplicableError
from eigenlens._text.phrases import joined
from eigenlens._text.progress import task
from eigenlens._text.remedies import Remedy, remedy

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_LOOK = 80
"""The components examined in a table too large for all, if the first ones all stand out."""
_ROUNDING = 1e-12
_MAP_VARIABLES = 500
_MIXED_UNITS = 3
"""Units count as mixed where the widest spread is this many times the median one."""
_REMEMBERED_CELLS = 2**23
_RESOLVED_COMPONENTS = 500
"""Up to this rank, the components of the correlation matrix are quickly found from those of any other."""


@dataclass(frozen=True, eq=False)
class ComponentCount(Recommendation):
    """What each rule says, and what to make of it. The sentences are in the current language."""

    counts: Mapping[str, int | None]
    line: Floats
    """What parallel analysis holds the leading eigenvalues against."""
    nest_line: Floats
    """What NEST holds them against, where it carried the count past parallel analysis; otherwise empty."""
    about_units: str
    """How the units of the columns bear on the counts; empty if they do not."""
    remarks: tuple[str, ...]
    """What else limits the counts, and which rules worked from a sample or could not apply."""
    remedies: tuple[Remedy, ...]

    @property
    def evidence(self) -> str:
        """What speaks for the count. It gives no order, so it can stand beside a count of the user's."""
        sentences = evidence_in_words(self, self.counts, restate(self.about_units))
        return joined(*sentences, *map(restate, self.remarks))

    @property
    def reason(self) -> str:
        return joined(say("stats.keep", k=self.recommended) if self.recommended else "", self.evidence)

    @property
    def method(self) -> str:
        return method_in_words(self)


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """What ``choose_components`` returns."""

    _found: ComponentCount

    @property
    def recommended(self) -> int:
        """The number of components to keep. It is 0 if none stands out from noise."""
        return self._found.recommended

    @property
    def reason(self) -> str:
        """Why, in plain words."""
        return self._found.reason

    @cached_table
    def counts(self) -> pd.Series[int]:
        """Each rule's number of components; blank for a rule that cannot apply."""
        counts = self._found.counts
        return series(np.array([*counts.values()], float), [*counts], "count").astype("Int64")

    def __repr__(self) -> str:
        cells = self.counts.astype("string").fillna("–").rename(say("stats.components"))
        return f"{as_text(cells.rename(lambda rule: say(f'stats.rule.{rule}')))}\n\n{self.reason}"


def choose_components(result: Analysis, *, seed: int = 0) -> Choice:
    """Count the components worth keeping, from the whole matrix and however many the result kept.

    ====================  ======================================================================
    ``variance-80``       the fewest components whose cumulative share reaches 80 %
    ``kaiser``            those above the mean eigenvalue, trace S / p
    ``broken-stick``      the leading ones whose share is above (1/j + … + 1/p) / p
    ``parallel``          the leading ones above the 95th percentile for unrelated variables
    ``nest``              the same, but each is held against tables that have the earlier ones
    ``map``               the count that leaves the least mean squared partial correlation
    ``cross-validation``  the count that best predicts a held-out cell from the rest of its row
    ====================  ======================================================================

    The result has ``counts``, ``recommended`` and ``reason``. The recommendation is that of parallel
    analysis, with the further components of ``nest`` that are substantial or that the other two rules
    bear out, and without any of under 0.05 % of the variance.

    >>> import eigenlens, numpy as np
    >>> rng = np.random.default_rng(0)
    >>> table = rng.normal(size=(200, 2)).repeat(4, axis=1) + rng.normal(size=(200, 8))
    >>> choose_components(eigenlens.pca(table, scale=True)).recommended
    2
    """
    return Choice(count_components(fit_of(result, "choose_components"), whole_number("seed", seed, least=0)))


def count_components(fit: Fit, seed: int = 0) -> ComponentCount:
    """Worked out once for a fit and all its flipped and shortened copies."""
    if ("count", seed) not in fit.memo:
        fit.require(say("stats.counting"), "n_rows")
        if not (fit.source or fit.moments.full) and fit.basis.residual.variance:
            raise NotApplicableError(say("model.no_matrix"))
        with task(say("stats.counting")):
            fit.memo["count", seed] = _count(fit, seed)
    found: ComponentCount = fit.memo["count", seed]
    return found


def _count(fit: Fit, seed: int) -> ComponentCount:
    centring, moments = fit.basis.centring, fit.moments
    whole, p = all_are_affordable(fit.shape), dimensions(fit)
    basis, line = against_noise(fit, seed)
    parallel = _leading(basis.values[: len(line)] > line * (1 + _ROUNDING))
    counts = _rules_of_thumb(basis.shares, p, whole) | {"parallel": parallel}
    counts |= dict.fromkeys(("nest", "map", "cross-validation"))
    steps: list[Step] = []
    about_rules: list[str] = []
    if categories_of(fit.recipe):
        about_rules.append(say("stats.categories_suit_parallel"))
    else:
        steps = _sequential(fit, basis, whole, seed)
        counts["nest"] = sum(step.passed for step in steps)
        if whole:
            counts["map"], about_rules = _least_partial_correlation(basis, seed)
        if fit.source:
            counts["cross-validation"], about_cv = cross_validate(fit.rows(), centring, moments, seed)
            about_rules += about_cv
        else:
            about_rules.append(say("stats.needs_rows_for_cv"))
    spreads = centring.spread[centring.active]
    found = recommend(
        parallel,
        steps,
        {rule: counts[rule] for rule in ("map", "cross-validation")},
        worth_keeping(basis.shares, p),
        p=p,
        n=min(moments.rows, moments.weight),
        mixed_units=spreads.max() > _MIXED_UNITS * np.median(spreads),
    )
    excesses = [step.excess for step in steps] if found.recommended > parallel and p > 1 else []
    caveats = _caveats(fit, counts, steps, len(basis.values))
    remarks = {key: say(f"stats.{key}", k=len(basis.values), n=moments.weight) for key in caveats}
    standardise = remedy(say("advice.standardise"), scale=True)
    as_sampling = remedy(say("weights.remedy.sampling"), weight_kind="sampling")
    remedies = {"units_decide": standardise, "units_hide": standardise, "weights_count": as_sampling}
    is_pooled = fit.estimate.observed and not fit.estimate.refits  # its options are those of its parts
    return ComponentCount(
        **vars(found),
        counts=counts,
        line=line,
        nest_line=basis.values[: len(excesses)] / excesses,
        about_units=remarks.pop("units_decide", "") or remarks.pop("units_hide", ""),
        remarks=(*remarks.values(), *about_rules),
        remedies=tuple(remedies[key] for key in caveats if key in remedies and not is_pooled),
    )


def _caveats(fit: Fit, counts: Mapping[str, int | None], steps: list[Step], examined: int) -> list[str]:
    """The keys of those that apply."""
    centring, moments, whole = fit.basis.centring, fit.moments, all_are_affordable(fit.shape)
    parallel, only_numbers = counts["parallel"] or 0, not categories_of(fit.recipe)
    units_matter = only_numbers and not shares_one_unit(fit)
    units_decide = units_matter and dominant_column(centring) is not None
    is_hidden = bool(steps) and steps[0].level == 0.99 and not parallel
    is_sparse = only_numbers and fit.shape.entries is not None
    p = int(centring.active.sum())
    caveats = {
        "units_decide": units_decide,
        "units_hide": units_matter and is_hidden and not (units_decide or centring.scaling.power),
        "sparse_is_not_normal": is_sparse and parallel > (counts["cross-validation"] or 0),
        "weights_count": moments.weight > 2 * moments.rows and fit.method.weights != "sampling",
        "leading_only": not whole,
        "maybe_more": not whole and parallel == examined,
        "line_from_formula": only_numbers and not can_simulate(_independent_rows(fit), p),
        "line_for_polychoric": fit.estimate.latent,
    }
    return [key for key, applies in caveats.items() if applies]


def _independent_rows(fit: Fit) -> float:
    """The n of the tables of chance that the eigenvalues are held against."""
    n = fit.moments.rows_per_pair
    if fit.method.weights != "sampling" or fit.source is None:
        return n
    if "share_of_kish" not in fit.memo:
        limit = int(np.clip(_REMEMBERED_CELLS // fit.shape.p, 200, 20_000))
        weights = sample_rows(fit.rows(), limit, with_gaps=fit.estimate.across_gaps).frequencies
        # The variables are scaled down with the sample, so that their ratio to the rows is kept.
        p = max(fit.basis.centring.active.sum() * len(weights) / fit.basis.n_rows, 1)
        fit.memo["share_of_kish"] = rows_as_noisy_as(weights, p) * (weights @ weights) / weights.sum() ** 2
    return float(max(n * fit.memo["share_of_kish"], 2))


def _sequential(fit: Fit, basis: Basis, whole: bool, seed: int) -> list[Step]:
    """On the correlation matrix where that is at hand, so that the units do not decide."""
    centring = basis.centring
    active, p = centring.active, int(centring.active.sum())
    if fit.estimate.latent:
        axes, variances = attenuated_axes(fit), np.ones(p)
    elif whole and len(basis.values) <= _RESOLVED_COMPONENTS:
        axes, variances = basis.loadings[active], np.ones(p)
        if not centring.scaling.standardises:
            axes = axes @ np.linalg.eigh(axes.T @ axes)[1][:, ::-1]
    else:
        unit = centring.spread.max()
        axes = basis.vectors[active, :MOST_COMPONENTS] * np.sqrt(basis.values[:MOST_COMPONENTS]) / unit
        variances = (centring.spread[active] / unit) ** 2
    most = worth_keeping(np.einsum("kj,kj->j", axes, axes) / variances.sum(), p)
    return sequential_test(axes, variances, _independent_rows(fit), min(most, MOST_COMPONENTS), seed)


def against_noise(fit: Fit, seed: int = 0) -> tuple[Basis, Floats]:
    """Every component, or enough of them to reach the noise, and the line of parallel analysis."""
    fit.require(say("stats.rule.parallel"), "n_rows")
    known: dict[int, tuple[Basis, Floats]] = fit.memo.setdefault("against_noise", {})
    if seed in known:
        return known[seed]
    centring, n = fit.basis.centring, max(_independent_rows(fit) * efficiency(fit), 2)
    first = None if all_are_affordable(fit.shape) else max(FIRST_LOOK, len(fit.basis.values))
    for count in first, _LONGEST_LOOK:
        basis = fit.leading(count).basis
        if categories_of(fit.recipe):
            line = shuffled_line(fit, n, seed)[: len(basis.values)]
        else:
            line = null_line(basis.values, centring.spread[centring.active] ** 2, n, seed)
        if count is None or count >= _LONGEST_LOOK or _leading(basis.values[: len(line)] > line) < count:
            break
    if basis.vectors.size <= _REMEMBERED_CELLS:
        known[seed] = basis, line
    return basis, line


def _leading(passed: NDArray[np.bool_]) -> int:
    """How many pass before the first that fails."""
    return int(np.cumprod(passed).sum())


def _rules_of_thumb(shares: Floats, p: int, whole: bool) -> dict[str, int | None]:
    """Where only the leading shares are known, a rule that they all pass has no answer."""
    stick = np.cumsum(1 / np.arange(p, 0, -1))[::-1] / p
    short = _leading(np.cumsum(shares) < 0.8 - _ROUNDING)
    above, broken = _leading(shares > 1 / p + _ROUNDING), _leading(shares > stick[: len(shares)] + _ROUNDING)
    return {
        "variance-80": short + 1 if short < len(shares) else None,
        "kaiser": above if whole or above < len(shares) else None,
        "broken-stick": broken if whole or broken < len(shares) else None,
    }


def _least_partial_correlation(basis: Basis, seed: int) -> tuple[int | None, list[str]]:
    """Velicer's MAP. What k components leave is summed from the last one up, so nothing cancels."""
    chosen, p = chosen_variables(basis.centring, _MAP_VARIABLES, seed), basis.centring.active.sum()
    if p < 3:
        return None, [say("stats.map_needs_variables")]
    loadings = replace(basis, centring=basis.centring.select(chosen), vectors=basis.vectors[chosen]).loadings
    most = min(loadings.shape[1] - 1, MOST_COMPONENTS)
    left, means = loadings[:, most + 1 :] @ loadings[:, most + 1 :].T, []
    for column in loadings.T[most::-1]:
        left += np.outer(column, column)
        # A variable that the components have used up counts as perfectly correlated with the others.
        spent = left.diagonal() < 1e-200
        inverse = 1 / np.where(spent, np.inf, left.diagonal())
        means.append(inverse @ left**2 @ inverse + len(left) ** 2 - (~spent).sum() ** 2)
    # If one component is all there is, taking it out leaves no partial correlation at all.
    count = int(np.argmin(means[::-1])) if loadings.shape[1] > 1 else 1
    return count, [say("stats.map_sample", p=_MAP_VARIABLES)] if p > _MAP_VARIABLES else []
