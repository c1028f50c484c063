"""The scales of a questionnaire: which items belong together, how consistent they are, and their means."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from operator import add
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import moments
from eigenlens._engine.matrices import Floats, Matrix, dense
from eigenlens._engine.parts import Part
from eigenlens._fit.estimates.polychoric import MOST_ANSWERS
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.labelled import cached_table, series
from eigenlens._stats.components import HIDDEN_BELOW, Components
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Scale:
    """The items that load most on one component. There may be none."""

    component: str
    items: NDArray[np.intp]
    """The variables' positions."""
    reversed: NDArray[np.bool_]
    """For each item, whether it runs against most of the others."""
    alpha: float
    """Cronbach's; NaN with fewer than two items."""
    lowest: float
    highest: float
    """The range of the answers to these items."""

    def means(self, x: Matrix) -> Floats:
        """Each row's mean answer; NaN if it lacks one."""
        if not len(self.items):
            return np.full(x.shape[0], np.nan)
        answers = dense(x[:, self.items]).astype(float)
        return np.asarray(np.where(self.reversed, self.lowest + self.highest - answers, answers).mean(axis=1))


@dataclass(frozen=True, eq=False)
class Scoring:
    """The scales of a rotation as plain data, one for each component."""

    components: Components
    scales: tuple[Scale, ...]
    is_questionnaire: bool
    """Whether every item has whole answers on a short scale, so that a view should show all this."""

    @property
    def unassigned(self) -> list[int]:
        """The positions of the variables that are in no scale."""
        assigned = np.concatenate([scale.items for scale in self.scales])
        return sorted(set(range(self.components.fit.shape.p)) - set(assigned.tolist()))

    @property
    def means(self) -> Callable[[Chunk], Floats]:
        """Rows × scales. It holds no rows, so it can be sent to a Dask worker."""
        scales = self.scales
        return lambda chunk: np.column_stack([scale.means(chunk.x) for scale in scales])


def scoring_of(components: Components) -> Scoring:
    """In one pass over the rows. α is that of the answers as given, also after a polychoric fit."""
    fit = components.fit
    if fit.recipe:
        raise NotApplicableError(say("stats.scales.prepared"))
    source, across_gaps = fit.rows().changed(imputer=None), fit.estimate.across_gaps
    keys = _keys(components.loadings)

    def look(chunk: Chunk) -> list[_Answers]:
        rows = chunk.frequencies > 0 if across_gaps else chunk.fitted
        x, weights = chunk.x[rows], chunk.frequencies[rows]
        return [_Answers.of(dense(x[:, items]).astype(float), turned, weights) for items, turned in keys]

    found = source.combine(look, lambda a, b: list(map(add, a, b)))
    words = fit.reading.options.get("answers") or ()
    scales, least = [], min(each.lowest for each in found)
    for name, (items, turned), answers in zip(components.names, keys, found, strict=True):
        # The words of a rating scale tell its ends even where nobody chose them.
        is_worded = 1 <= answers.lowest <= answers.highest <= len(words)
        # Where nobody answered 1 on this scale but some did on another, this one starts at 1 too.
        lowest = 1.0 if answers.are_whole and least <= 1 < answers.lowest else answers.lowest
        ends = (1.0, float(len(words))) if is_worded else (lowest, answers.highest)
        scales.append(Scale(name, items, turned, answers.alpha, *ends))
    is_short = all(each.are_whole and each.highest - each.lowest < MOST_ANSWERS for each in found)
    return Scoring(components, tuple(scales), is_short and any(len(items) > 1 for items, _ in keys))


def _keys(loadings: Floats) -> list[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """For each component, its items and which of them are reversed. In a tie it is the negative ones."""
    sizes = np.nan_to_num(abs(loadings))
    homes = np.where(sizes.max(axis=1) >= HIDDEN_BELOW, sizes.argmax(axis=1), -1)
    keys = []
    for j, column in enumerate(loadings.T):
        items = np.flatnonzero(homes == j)
        negative = column[items] < 0
        keys.append((items, ~negative if 2 * negative.sum() > len(items) else negative))
    return keys


@dataclass(frozen=True, eq=False)
class _Answers:
    """What some rows show of one scale."""

    sums: moments.Moments
    """Of the items and, last, of their keyed total, over the rows that answered all."""
    lowest: float
    highest: float
    are_whole: bool

    @classmethod
    def of(cls, x: Floats, turned: NDArray[np.bool_], weights: Floats) -> _Answers:
        given = x[~np.isnan(x)]
        sums = moments.summarize(Part(np.c_[x, np.where(turned, -x, x).sum(axis=1)], weights), full=False)
        return cls(sums, given.min(initial=np.inf), given.max(initial=-np.inf), not (given % 1).any())

    def __add__(self, other: _Answers) -> _Answers:
        ends = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return _Answers(moments.merge(self.sums, other.sums), *ends, self.are_whole and other.are_whole)

    @property
    def alpha(self) -> float:
        """m / (m − 1) · (1 − Σ s²_item / s²_total), for m items."""
        *items, total = self.sums.scatter
        m = len(items)
        return float(m / (m - 1) * (1 - sum(items) / total)) if m > 1 and total > 0 else np.nan


@dataclass(frozen=True, eq=False, repr=False)
class Scales:
    """What ``Rotation.scales`` returns."""

    _found: Scoring

    @cached_table
    def items(self) -> pd.DataFrame:
        """By variable: the ``component`` of its largest loading, blank under 0.3, and ``reversed``."""
        variables = self._found.components.fit.variables
        homes, turned = np.full(len(variables), None), np.zeros(len(variables), bool)
        for scale in self._found.scales:
            homes[scale.items], turned[scale.items] = scale.component, scale.reversed
        return series(homes, variables, "component").to_frame().assign(reversed=turned)

    @cached_table
    def alpha(self) -> pd.Series[float]:
        """Cronbach's α of each scale, with its reversed items turned round; blank for under two items."""
        found = self._found
        return series(np.array([scale.alpha for scale in found.scales]), found.components.names, "alpha")

    @cached_table
    def scores(self) -> pd.DataFrame:
        """Each row's mean answer to each scale. A reversed item counts as lowest + highest answer − x.

        A row that left one of a scale's items out is blank there, unless the gaps were imputed.
        """
        components = self._found.components
        table: pd.DataFrame = components.fit.rows().tabulate(self._found.means, components.names)
        return table

    def __repr__(self) -> str:
        names, lines = self._found.components.fit.names, []
        for scale in self._found.scales:
            items = [
                say("stats.scales.reversed", name=names[k]) if turned else names[k]
                for k, turned in zip(scale.items, scale.reversed, strict=True)
            ]
            key = "line" if np.isfinite(scale.alpha) else "no_alpha" if items else "empty"
            lines.append(
                say(f"stats.scales.{key}", component=scale.component, alpha=scale.alpha, items=items)
            )
        if left := self._found.unassigned:
            lines.append(say("stats.scales.unassigned", items=[names[k] for k in left], least=HIDDEN_BELOW))
        return "\n".join(lines)
