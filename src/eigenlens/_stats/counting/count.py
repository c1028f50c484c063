"""How many components to keep: seven rules and one recommendation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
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
from eigenlens._fit.estimates.observed import rows_per_pair
from eigenlens._fit.fit import FIRST_LOOK, Fit, all_are_affordable
from eigenlens._fit.model import fit_of
from eigenlens._rows.labelled import as_text, cached_table, series
from eigenlens._rows.sampling import chosen_variables, sample_rows
from eigenlens._stats.counting.categories import columns_of_variables, dimensions, shuffled_line
from eigenlens._stats.counting.parallel import can_simulate, null_line, rows_as_noisy_as
from eigenlens._stats.counting.recommendation import (
    advice_in_words,
    evidence_in_words,
    in_a_row,
    method_in_words,
    recommend,
    worth_keeping,
)
from eigenlens._stats.counting.sequential import Step, sequential_test
from eigenlens._stats.latent import attenuated_axes, efficiency
from eigenlens._text import restate, say
from eigenlens._text.arguments import whole_number
from eigenlens._text.errors import NotApplicableError
from eigenlens._text.progress import task
from eigenlens._text.remedies import Remedy, remedy

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_LOOK = 80
_ROUNDING = 1e-12
_MAP_VARIABLES = 500
_MIXED_UNITS = 3
_REMEMBERED_CELLS = 2**23
_RESOLVED_COMPONENTS = 500
"""Up to this rank, the components of the correlation matrix are quickly found from those of any other."""


@dataclass(frozen=True, eq=False)
class ComponentCount:
    """What each rule says, and what to make of it."""

    recommended: int
    reason: str
    """The advice, and then the ``evidence``."""
    evidence: str
    """What speaks for the count. It gives no order, so it can stand beside a count that the user chose."""
    counts: Mapping[str, int | None]
    line: Floats
    """What parallel analysis holds the leading eigenvalues against."""
    nest_line: Floats
    """What NEST holds them against, where it carried the count past parallel analysis; otherwise empty."""
    remarks: tuple[str, ...]
    """Which rules worked from a sample or could not apply. ``reason`` ends with these."""
    decided_by: tuple[str, ...]
    """As in ``Recommendation``, and so is ``runner_up``."""
    runner_up: int | None
    method: str
    """How the count was reached, as a paper's methods would state it."""
    remedies: tuple[Remedy, ...] = ()
    """The changes to the options that the ``remarks`` speak of."""


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """What ``choose_components`` returns."""

    recommended: int
    """The number of components to keep. It is 0 if none stands out from noise."""
    reason: str
    """Why, in plain words."""
    _counts: Mapping[str, int | None]

    @cached_table
    def counts(self) -> pd.Series[int]:
        """Each rule's number of components; blank for a rule that cannot apply."""
        return series(np.array(list(self._counts.values()), float), list(self._counts), "count").astype(
            "Int64"
        )

    def __repr__(self) -> str:
        cells = np.array(["–" if count is None else str(count) for count in self._counts.values()])
        table = series(cells, [say(f"stats.rule.{rule}") for rule in self._counts], say("stats.components"))
        return f"{as_text(table)}\n\n{restate(self.reason)}"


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
    found = count_components(fit_of(result, "choose_components"), whole_number("seed", seed, least=0))
    return Choice(found.recommended, restate(found.reason), found.counts)


def count_components(fit: Fit, seed: int = 0) -> ComponentCount:
    """Worked out once for a fit and all its flipped and shortened copies."""
    known: dict[int, ComponentCount] = fit.memo.setdefault("counts", {})
    if seed not in known:
        known[seed] = _count(fit, seed)
    return known[seed]


def _count(fit: Fit, seed: int) -> ComponentCount:
    fit.require(say("stats.counting"), "n_rows")
    if not (fit.source or fit.moments.full) and fit.basis.residual.variance:
        raise NotApplicableError(say("model.no_matrix"))
    centring, moments = fit.basis.centring, fit.moments
    whole, p = all_are_affordable(fit.shape), dimensions(fit)
    steps: list[Step] = []
    with task(say("stats.counting")):
        basis, line = against_noise(fit, seed)
        if columns_of_variables(fit) is not None:
            later: dict[str, int | None] = dict.fromkeys(("nest", "map", "cross-validation"))
            about_rules: list[str] = [say("stats.categories_suit_parallel")]
        else:
            partial, about_map = _least_partial_correlation(basis, seed) if whole else (None, [])
            predictive, about_cv = (
                cross_validate(fit.rows(), centring, moments, seed)
                if fit.source
                else (None, [say("stats.needs_rows_for_cv")])
            )
            steps = _sequential(fit, basis, whole, seed)
            later = {
                "nest": sum(step.passed for step in steps),
                "map": partial,
                "cross-validation": predictive,
            }
            about_rules = [*about_map, *about_cv]
    parallel = _leading(basis.values[: len(line)] > line * (1 + _ROUNDING))
    counts = _rules_of_thumb(basis.shares, p, whole) | {"parallel": parallel} | later
    caveats = _caveats(fit, counts, steps, len(basis.values))
    remarks = (*(say(f"stats.{key}", k=len(basis.values), n=moments.weight) for key in caveats), *about_rules)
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
    evidence = in_a_row([*evidence_in_words(found, counts), *remarks])
    by_nest = steps if found.count > parallel and p > 1 else []
    nest_line = basis.values[: len(by_nest)] / np.array([step.excess for step in by_nest])
    return ComponentCount(
        found.count,
        in_a_row([advice_in_words(found), evidence]),
        evidence,
        counts,
        line,
        nest_line,
        remarks,
        found.decided_by,
        found.runner_up,
        method_in_words(found),
        tuple(_remedies(caveats)) if fit.source else (),
    )


def _remedies(caveats: list[str]) -> Iterator[Remedy]:
    if "units_decide" in caveats or "units_hide" in caveats:
        yield remedy(say("advice.standardise"), scale=True)
    if "weights_count" in caveats:
        yield remedy(say("weights.remedy.sampling"), weight_kind="sampling")


def _caveats(fit: Fit, counts: Mapping[str, int | None], steps: list[Step], examined: int) -> list[str]:
    """The keys of those that apply."""
    centring, moments, whole = fit.basis.centring, fit.moments, all_are_affordable(fit.shape)
    parallel, is_mixed = counts["parallel"] or 0, columns_of_variables(fit) is not None
    units_may_differ = not shares_one_unit(fit)
    units_decide = units_may_differ and dominant_column(centring) is not None and not is_mixed
    are_correlated = bool(steps) and steps[0].level == 0.99
    caveats = {
        "units_decide": units_decide,
        "units_hide": units_may_differ
        and are_correlated
        and not (parallel or units_decide or centring.scaling.power),
        "sparse_is_not_normal": fit.shape.entries is not None
        and not is_mixed
        and parallel > (counts["cross-validation"] or 0),
        "weights_count": moments.weight > 2 * moments.rows and fit.method.weights != "sampling",
        "leading_only": not whole,
        "maybe_more": not whole and parallel == examined,
        "line_from_formula": not (
            is_mixed or can_simulate(_independent_rows(fit), int(centring.active.sum()))
        ),
        "line_for_polychoric": fit.estimate.latent,
    }
    return [key for key, applies in caveats.items() if applies]


def _independent_rows(fit: Fit) -> float:
    """The n of the tables of chance that the eigenvalues are held against."""
    n = rows_per_pair(fit.moments)
    if fit.method.weights != "sampling" or fit.source is None:
        return n
    if "noisy_share" not in fit.memo:
        limit = int(np.clip(_REMEMBERED_CELLS // fit.shape.p, 200, 20_000))
        weights = sample_rows(fit.rows(), limit, with_gaps=fit.estimate.across_gaps).frequencies
        # A sample of the weights stands for all of them, with as many variables to a row.
        p = max(fit.basis.centring.active.sum() * len(weights) / fit.basis.n_rows, 1)
        fit.memo["noisy_share"] = rows_as_noisy_as(weights, p) * (weights @ weights) / weights.sum() ** 2
    return float(max(n * fit.memo["noisy_share"], 2))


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
    centring, columns = fit.basis.centring, columns_of_variables(fit)
    n = max(_independent_rows(fit) * efficiency(fit), 2)
    first = None if all_are_affordable(fit.shape) else max(FIRST_LOOK, len(fit.basis.values))
    for count in first, _LONGEST_LOOK:
        basis = fit.leading(count).basis
        if columns is None:
            line = null_line(basis.values, centring.spread[centring.active] ** 2, n, seed)
        else:
            line = shuffled_line(fit, columns, n, seed)[: len(basis.values)]
        if count is None or count >= _LONGEST_LOOK or _leading(basis.values[: len(line)] > line) < count:
            break
    if basis.vectors.size <= _REMEMBERED_CELLS:
        known[seed] = basis, line
    return basis, line


def _leading(passed: NDArray[np.bool_]) -> int:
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
