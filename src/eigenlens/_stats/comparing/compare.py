"""Whether two groups, years or sites have the same structure, and whether a model has drifted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import Centring, Scaling
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of
from eigenlens._rows.labelled import as_text, cached_table, frame, series
from eigenlens._stats.comparing.align import shared_variables
from eigenlens._stats.comparing.differences import CONGRUENT, Differences, find_differences
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What ``compare`` returns."""

    _a: Fit
    _b: Fit
    _shared: list[int]
    """The positions in the first fit of the variables that both have."""
    _found: Differences

    @cached_table
    def congruence(self) -> pd.DataFrame:
        """Tucker's Σ r_a r_b / √(Σ r_a² Σ r_b²) between the loadings: a's components × b's."""
        return frame(self._found.congruence, self._a.components, self._b.components)

    @cached_table
    def angles(self) -> pd.Series[float]:
        """The principal angles between the two spaces of the kept components, in degrees, ascending."""
        return series(self._found.angles, range(1, len(self._found.angles) + 1), "angle")

    @cached_table
    def mean_shift(self) -> pd.Series[float]:
        """b's mean less a's, in a's standard deviations; blank where a has none, or a mean is unknown."""
        variables = self._a.variables
        return series(self._found.mean_shift, [variables[k] for k in self._shared], "mean_shift")

    def __repr__(self) -> str:
        angles = say("compare.angles", angles=[f"{angle:.1f}°" for angle in self._found.angles])
        words = "\n".join([*self._on_structure(), *self._on_drift(), *self._caveats()])
        return f"{say('compare.congruence')}\n{as_text(self.congruence)}\n{angles}\n\n{words}"

    def _on_structure(self) -> Iterator[str]:
        found, names = self._found, self._a.components
        judged, sizes = names[: len(found.partners)], abs(found.congruence).max(axis=1)
        unmatched = [name for name, size in zip(judged, sizes, strict=False) if size < CONGRUENT]
        concerned = {"different": [names[j] for j in found.changed], "unclear": unmatched}
        yield say(
            f"compare.structure.{found.structure}",
            components=concerned.get(found.structure, judged),
            least=CONGRUENT,
        )
        if found.structure == "same" and (found.partners != range(len(judged))).any():
            pairs = [f"{names[j]} → PC{i + 1}" for j, i in enumerate(found.partners) if i != j]
            yield say("compare.reordered", pairs=pairs)
        if len(judged) < min(found.congruence.shape):
            yield say("compare.leading_only", components=judged)

    def _on_drift(self) -> Iterator[str]:
        found, known = self._found, self._a.names
        names = [known[k] for k in self._shared]
        if not found.drifted:
            if not (self._a.unknown or self._b.unknown):
                yield say("compare.no_drift")
            return
        yield say("compare.drifted")
        if len(found.moved):
            shifts = [_sized("shift", names[k], found.mean_shift[k]) for k in found.moved]
            yield say("compare.moved", shifts=shifts)
        elif len(found.moved_along):
            yield say("compare.moved_along", components=[self._a.components[j] for j in found.moved_along])
        if len(found.respread):
            ratios = [_sized("ratio", names[k], found.std_ratio[k]) for k in found.respread]
            yield say("compare.respread", ratios=ratios)

        if len(found.recoupled):
            yield say("compare.recoupled", names=[names[k] for k in found.recoupled])

    def _caveats(self) -> Iterator[str]:
        a, b = self._a, self._b
        if len(self._shared) < max(a.shape.p, b.shape.p):
            yield say("compare.partly_shared", n=len(self._shared))
        if a.basis.centring.scaling.power != b.basis.centring.scaling.power:
            yield say("compare.scaled_differently")
        if a.n_rows is None or b.n_rows is None:
            yield say("compare.without_n")
        if {"mean", "std"} & {*a.unknown, *b.unknown}:
            yield say("compare.without_means")


def _sized(kind: str, name: str, size: float) -> str:
    """A variable that was constant has no deviation to measure a change by."""
    return say(f"compare.{kind if np.isfinite(size) else 'was_constant'}", name=name, size=size)


def compare(a: Model, b: Model) -> Comparison:
    """Compare two results or models, over the variables that they share by name.

    ``congruence`` is Tucker's coefficient between their loadings, ``angles`` are the principal angles
    between their kept subspaces, and ``mean_shift`` is b − a in a's standard deviations. The printout says
    whether the structure is the same, and whether b has drifted from a by more than chance would move two
    separate samples.

    >>> import eigenlens
    >>> a = eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]], 1)
    >>> compare(a, eigenlens.pca([[2, 0], [-2, 0], [0, 1], [0, -1]], 1)).angles.round(1).tolist()
    [45.0]
    """
    first, second = fit_of(a, "compare"), fit_of(b, "compare")
    ours, theirs = shared_variables(first, second)
    if _steps(first, ours) != _steps(second, theirs):
        raise InputError(say("compare.prepared_differently"))
    bases = _restricted(first.basis, ours), _restricted(second.basis, theirs)
    if not (bases[0].centring.active & bases[1].centring.active).any():
        raise InputError(say("compare.nothing_varies"))
    found = find_differences(*bases)
    if "std" in (*first.unknown, *second.unknown):  # a correlation matrix stands in with deviations of 1
        none = found.moved[:0]
        found = replace(found, respread=none)
        if "std" in first.unknown:
            found = replace(found, mean_shift=np.nan * found.mean_shift, moved=none, moved_along=none)
    return Comparison(first, second, ours, found)


def _steps(fit: Fit, columns: list[int]) -> object:
    log, log1p = set(fit.preparation.log), set(fit.preparation.log1p)
    return fit.preparation.per, [(k in log, k in log1p) for k in columns]


def _restricted(basis: Basis, columns: list[int]) -> Basis:
    whole, weights = basis.centring, basis.centring.scaling.weights
    scaling = Scaling(whole.scaling.power, None if weights is None else weights[columns])
    centring = Centring(whole.mean[columns], whole.remainder[columns], whole.std[columns], scaling)
    return replace(basis, centring=centring, vectors=basis.vectors[columns])
