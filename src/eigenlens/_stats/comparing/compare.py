"""Whether two groups, years or sites have the same structure, and whether a model has drifted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eigenlens._engine.centring import Centring, Scaling
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model
from eigenlens._fit.row_facts import Facts, column_facts
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.labelled import as_text, cached_table, frame, series
from eigenlens._stats.comparing.align import shared_variables
from eigenlens._stats.comparing.differences import CONGRUENT, Differences, Side, find_differences
from eigenlens._stats.components import Components
from eigenlens._stats.latent import efficiency
from eigenlens._stats.rotation.rotate import Rotation, components_of
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import fixed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What ``compare`` returns."""

    _first: Components
    _second: Components
    _shared: list[int]
    """The positions in the first fit of the variables that both have."""
    _found: Differences
    _same_rows: bool
    """Whether both were fitted to the same rows, with other weights."""

    @cached_table
    def congruence(self) -> pd.DataFrame:
        """Tucker's Σ r_a r_b / √(Σ r_a² Σ r_b²) between the loadings: a's components × b's."""
        return frame(self._found.congruence, self._first.names, self._second.names)

    @cached_table
    def angles(self) -> pd.Series[float]:
        """The principal angles between the two spaces of the kept components, in degrees, ascending."""
        return series(self._found.angles, range(1, len(self._found.angles) + 1), "angle")

    @cached_table
    def mean_shift(self) -> pd.Series[float]:
        """b's mean less a's, in a's standard deviations; blank where a has none, or a mean is unknown."""
        variables = self._first.fit.variables
        return series(self._found.mean_shift, [variables[k] for k in self._shared], "mean_shift")

    def __repr__(self) -> str:
        angles = say("compare.angles", angles=[f"{fixed(angle, 1)}°" for angle in self._found.angles])
        words = "\n".join(self._sentences())
        return f"{say('compare.congruence')}\n{as_text(self.congruence)}\n{angles}\n\n{words}"

    def _sentences(self) -> list[str]:
        return [*self._on_structure(), *self._on_drift(), *self._caveats()]

    def _on_structure(self) -> Iterator[str]:
        found, names = self._found, self._first.names
        judged, sizes = names[: len(found.partners)], abs(found.congruence).max(axis=1)
        unmatched = [name for name, size in zip(judged, sizes, strict=False) if size < CONGRUENT]
        concerned = {"different": [names[j] for j in found.changed], "unclear": unmatched}
        yield say(
            f"compare.structure.{found.structure}",
            components=concerned.get(found.structure, judged),
            least=CONGRUENT,
        )
        if found.structure == "same" and (found.partners != range(len(judged))).any():
            pairs = [f"{names[j]} → {self._second.names[i]}" for j, i in enumerate(found.partners) if i != j]
            yield say("compare.reordered", pairs=pairs)
        if len(judged) < min(found.congruence.shape):
            yield say("compare.leading_only", components=judged)

    def _on_drift(self) -> Iterator[str]:
        found, a, b = self._found, self._first.fit, self._second.fit
        names = _named(a, self._shared)
        # Components must differ where S is another kind of matrix, or a step has picked other variables.
        is_picked = a.recipe.learns and len(self._shared) < max(a.shape.p, b.shape.p)
        if is_picked or not _are_measured_alike(a, b):
            found = replace(found, changed=found.changed[:0], recoupled=found.recoupled[:0])
        if self._same_rows:
            yield say("compare.reweighted")
        elif found.drifted:
            yield say("compare.drifted")
        elif not (a.unknown or b.unknown):
            yield say("compare.no_drift")
        if len(found.moved):
            shifts = [_sized("shift", names[k], found.mean_shift[k]) for k in found.moved]
            yield say("compare.moved", shifts=shifts)
        elif len(found.moved_along):
            yield say("compare.moved_along", components=[self._first.names[j] for j in found.moved_along])
        if len(found.respread):
            ratios = [_sized("ratio", names[k], found.std_ratio[k]) for k in found.respread]
            yield say("compare.respread", ratios=ratios)
        if len(found.recoupled):
            yield say("compare.recoupled", names=[names[k] for k in found.recoupled])

    def _caveats(self) -> Iterator[str]:
        a, b = self._first.fit, self._second.fit
        if len(self._shared) < max(a.shape.p, b.shape.p):
            yield say("compare.partly_shared", n=len(self._shared))
        if not _are_measured_alike(a, b):
            yield say("compare.scaled_differently")
        if bool(a.method.weights) != bool(b.method.weights) and self._found.drifted and not self._same_rows:
            yield say("compare.one_is_weighted")
        if a.n_rows is None or b.n_rows is None:
            yield say("compare.without_n")
        if {"mean", "std"} & {*a.unknown, *b.unknown}:
            yield say("compare.without_means")


def _named(fit: Fit, variables: list[int]) -> list[str]:
    names = fit.names
    return [names[k] for k in variables]


def _sized(kind: str, name: str, size: float) -> str:
    """A variable that was constant has no deviation to measure a change by."""
    return say(f"compare.{kind if np.isfinite(size) else 'was_constant'}", name=name, size=size)


def compare(a: Model | Rotation, b: Model | Rotation) -> Comparison:
    """Compare two results, models or rotations, over the variables that they share by name.

    ``congruence`` is Tucker's coefficient between their loadings, ``angles`` are the principal angles
    between their kept subspaces, and ``mean_shift`` is b − a in a's standard deviations. The printout says
    whether the structure is the same, and whether b has drifted from a by more than chance would move two
    separate samples.

    >>> import eigenlens
    >>> a = eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]], 1)
    >>> compare(a, eigenlens.pca([[2, 0], [-2, 0], [0, 1], [0, -1]], 1)).angles.round(1).tolist()
    [45.0]
    """
    rotated = isinstance(a, Rotation) or isinstance(b, Rotation)
    shown = [components_of(each, "compare", as_stored=rotated) for each in (a, b)]
    first, second = (each.fit for each in shown)
    ours, theirs = shared_variables(first, second)
    shared = {*_named(first, ours), *_named(second, theirs)}
    if not first.recipe.is_like(second.recipe, shared):
        raise InputError(say("compare.prepared_differently"))
    sides = _side(shown[0], ours), _side(shown[1], theirs)
    if not (sides[0].basis.centring.active & sides[1].basis.centring.active).any():
        raise InputError(say("compare.nothing_varies"))
    found = find_differences(*sides)
    if "std" in (*first.unknown, *second.unknown):  # a correlation matrix stands in with deviations of 1
        none = found.moved[:0]
        found = replace(found, respread=none)
        if "std" in first.unknown:
            found = replace(found, mean_shift=np.nan * found.mean_shift, moved=none, moved_along=none)
    # The same rows under other weights are told by their unweighted means, unless those are 0 by centring.
    (mean_a, mean_b), std = (side.unweighted_mean for side in sides), sides[0].basis.centring.std
    same_rows = (abs(mean_a) > 1e-6 * std).any() and np.allclose(mean_a, mean_b, 1e-12, 1e-9 * std)
    is_weighted = first.method.weights or second.method.weights
    return Comparison(shown[0], shown[1], ours, found, bool(is_weighted and same_rows))


def _are_measured_alike(a: Fit, b: Fit) -> bool:
    """Whether S is the same kind of matrix in both. The weights of categories follow from their shares."""
    ours, theirs = a.basis.centring.scaling, b.basis.centring.scaling
    if ours.power != theirs.power or a.estimate.latent != b.estimate.latent:
        return False
    if categories_of(a.recipe):
        return True
    weights = [
        np.ones(len(columns)) if scaling.weights is None else scaling.weights[columns]
        for scaling, columns in zip((ours, theirs), shared_variables(a, b), strict=True)
    ]
    return bool(np.allclose(weights[0] / weights[0].sum(), weights[1] / weights[1].sum()))


def _side(components: Components, columns: list[int]) -> Side:
    fit, basis = components.fit, components.fit.basis
    facts = column_facts(fit, any_size=bool(fit.method.weights))
    whole, weights = basis.centring, basis.centring.scaling.weights
    scaling = Scaling(whole.scaling.power, None if weights is None else weights[columns])
    centring = Centring(whole.mean[columns], whole.remainder[columns], whole.std[columns], scaling)
    # Weights may count rows, but a row that stands for a thousand was still drawn only once.
    n = min(basis.weight, basis.n_rows, *facts.get("effective_rows", ())) if fit.n_rows else np.nan
    return Side(
        replace(basis, centring=centring, vectors=basis.vectors[columns], weight=max(n, 2) if n > 0 else n),
        _by_variable(facts, "kurtosis", np.full(fit.shape.p, 3.0))[columns],
        _by_variable(facts, "unweighted_mean", whole.mean)[columns],
        components.loadings[columns],
        components.directions[columns] / np.sqrt(components.score_variances),
        components.rotation is not None,
        efficiency(fit),
    )


def _by_variable(facts: Facts, name: str, otherwise: Floats) -> Floats:
    return facts[name] if len(facts.get(name, ())) == len(otherwise) else otherwise
