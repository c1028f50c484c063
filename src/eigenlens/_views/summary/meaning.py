"""What a component measures: the variables at its two ends, or the shape of its eigenvector."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from eigenlens._advice.kind import table_kind
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.numbers import brief, percent
from eigenlens._text.phrases import joined, phrase
from eigenlens._views.summary.salience import SALIENT, ranked
from eigenlens._views.summary.terms import NO_TERMS, Terms

_NOTICEABLE = 0.25
"""The size from which a loading of the opposite sign is worth a remark."""
_ONE_VARIABLE, _MOST_OF_THE_AXIS = 0.9, 0.8
"""Shares of the axis: from which one variable is said to make it, and how much the named makers reach."""
_NEGLIGIBLE_PART = 0.1
"""A variable only follows a component if it makes up less of the axis than this much of what it would make up
if all the variables had one spread."""
_STANDARD_ERRORS, _GAP_WITHOUT_N = 2.5, 0.3
_MOST_TURNS = 6
_LONG_CURVE = 30
"""With this many variables, noise never gives a smooth eigenvector."""
_SMOOTH = 0.8
"""Σ (u_k+1 − u_k)² is near 2 for a unit vector in random order, and near 0 for a smooth one.

For a wave it equals the sharpest bend, the second difference over the height, so that has the same limit.
"""
_LOBE = 0.3
"""The height from which a peak is named, as a share of the highest."""
_CONCENTRATED = 0.7
"""The share of the axis that the named variables must make up, for an eigenvector to be read."""

Shape: TypeAlias = Literal["both", "high", "low", "all_high", "all_low", "weak", "curve", "categories"]


@dataclass(frozen=True)
class Meaning:
    component: str
    share: float
    shape: Shape
    measure: Literal["loading", "pattern", "eigenvector"]
    """What the values of ``high``, ``low`` and ``others`` are."""
    high: Terms = NO_TERMS
    low: Terms = NO_TERMS
    others: Terms = NO_TERMS
    """The closest variables of a ``weak`` component, and the peaks and troughs of a ``curve``, in order.

    Otherwise those that go the other way, more weakly.
    """
    makers: Terms = NO_TERMS
    """Where unequal spreads decide: the variables that make up most of the axis, with their shares u²."""
    followers: Terms = NO_TERMS
    """Those that correlate with the component and make up almost none of it, with their loadings."""
    followers_share: float = 0.0
    strongest: Terms = NO_TERMS
    """The largest loading of a ``curve``, if it is large."""
    high_categories: Terms = NO_TERMS
    low_categories: Terms = NO_TERMS
    """The categories whose rows lie at each end. A component of shape ``categories`` has nothing else."""
    is_row_size: bool = False
    """Whether it only follows the totals of the rows."""

    @property
    def variables(self) -> list[int]:
        """The positions of all that it names."""
        parts = [part for part in vars(self).values() if isinstance(part, Terms)]
        return list(dict.fromkeys(k for part in parts for k in part.positions))

    @property
    def lead(self) -> str:
        return say("findings.meaning.lead", name=self.component, share=self.share)

    @property
    def sentence(self) -> str:
        """In short, for a place where the numbers stand nearby."""
        return say("findings.meaning.short", component=self.component, text=self.text(values=False))

    def text(self, *, values: bool = True) -> str:
        """What follows the component's name."""
        return say("findings.meaning.row_size") if self.is_row_size else joined(*self._sentences(values))

    def _sentences(self, values: bool) -> Iterator[str]:
        high, low, others = (side.phrase(values=values) for side in (self.high, self.low, self.others))
        course = [
            say(f"findings.meaning.{'peak' if term.value > 0 else 'trough'}", at=term.phrase(values=values))
            for term in self.others.named
        ]
        p = self.high.total + self.low.total
        yield say(f"findings.meaning.{self.shape}", p=p, course=course, high=high, low=low, others=others)
        if others and p and values and not self.followers:  # a follower may go the other way more strongly
            yield say("findings.meaning.opposite", others=others)
        if self.measure == "eigenvector":
            yield say("findings.meaning.by_weights" if values else "findings.meaning.from_eigenvector")
        if self.strongest and values:
            yield say("findings.meaning.strongest", strongest=self.strongest.phrase())
        if makers := [
            say("summary.with_value", name=k.name, value=percent(k.value)) for k in self.makers.named
        ]:
            yield say("findings.meaning.makers", makers=phrase(makers, self.makers.total))
        if followers := self.followers.phrase(values=values):
            part = brief(100 * self.followers_share, 2)
            yield say("findings.meaning.followers", followers=followers, n=self.followers.total, part=part)
        if self.high_categories:
            yield say("findings.meaning.high_categories", inside=self.high_categories.phrase(values=values))
        if self.low_categories:
            yield say("findings.meaning.low_categories", outside=self.low_categories.phrase(values=values))


def meaning_of(components: Components, j: int) -> Meaning:
    """Rotated components are read from their pattern."""
    fit, names, loadings = components.fit, components.fit.names, components.loadings[:, j]
    is_ordered = table_kind(fit) == "spectra"
    measure: Literal["loading", "pattern"] = "pattern" if components.oblique else "loading"
    blank = Meaning(components.names[j], float(components.shares[j]), "weak", measure)
    if categories := categories_of(fit.recipe):
        return _with_categories(blank, loadings, names, len(categories))
    parts = (loadings if components.rotation else fit.basis.vectors[:, j]) ** 2
    found = _read(blank, loadings, SALIENT, names, parts if is_ordered else None)
    if components.rotation or fit.basis.centring.active.sum() == 1:
        return found
    if j == 0 and any(note.code == "row-size" for note in fit.notes):
        return replace(found, is_row_size=True)
    vector = fit.basis.vectors[:, j]
    by_weights = replace(blank, measure="eigenvector")
    if is_ordered and found.shape in ("high", "low", "weak"):
        # The shape of a faint component, such as the slope of a yield curve, does not show in its loadings.
        turns = _turning_points(vector)
        if len(turns) > (found.shape != "weak") and (len(vector) >= _LONG_CURVE or _stands_apart(fit, j)):
            strongest = Terms.of(ranked(abs(loadings), SALIENT)[:1], loadings, names)
            return replace(
                by_weights, shape="curve", others=Terms.of(turns, vector, names), strongest=strongest
            )
    if found.shape == "weak" and _stands_apart(fit, j):
        read = _read(by_weights, vector, 1 / np.sqrt(len(vector)), names)
        if sum(term.value**2 for term in (*read.high.named, *read.low.named)) >= _CONCENTRATED:
            return replace(read, others=NO_TERMS)
    if fit.basis.centring.scaling.power == 1:  # standardised variables make a component as they follow it
        return found
    return _in_own_units(found, loadings, vector, names, ordered=is_ordered)


def _read(
    blank: Meaning, values: Floats, least: float, names: Sequence[str], parts: Floats | None = None
) -> Meaning:
    """By the values of size ``least`` or more. Ordered variables come with their ``parts`` of the axis."""
    high, low = ranked(values, least), ranked(-values, least)
    others: list[int] = []
    shape: Shape = "both"
    if not (high or low):
        shape, others = "weak", ranked(abs(values), 0)[:3]
    elif not (high and low) and len(high or low) == np.isfinite(values).sum() > 2:
        shape = "all_high" if high else "all_low"
    elif not (high and low):
        shape, others = "high" if high else "low", ranked(-values if high else values, _NOTICEABLE)[:2]
    terms = Terms.of if parts is None else partial(Terms.in_stretches, parts=parts)
    ends = terms(high, values, names), terms(low, values, names)
    return replace(blank, shape=shape, high=ends[0], low=ends[1], others=Terms.of(others, values, names))


def _with_categories(blank: Meaning, loadings: Floats, names: Sequence[str], n_categories: int) -> Meaning:
    """The categories are the last variables. A row is in one or not, and cannot be high on it."""
    is_category = np.arange(len(names)) >= len(names) - n_categories
    found = _read(blank, np.where(is_category, 0, loadings), SALIENT, names)
    ends = _read(blank, np.where(is_category, loadings, 0), SALIENT, names)
    if ends.shape == "weak":
        return _read(blank, loadings, SALIENT, names) if found.shape == "weak" else found
    found = replace(blank, shape="categories") if found.shape == "weak" else found
    return replace(found, high_categories=ends.high, low_categories=ends.low)


def _in_own_units(
    found: Meaning, loadings: Floats, vector: Floats, names: Sequence[str], *, ordered: bool
) -> Meaning:
    """A narrow variable, or a flat stretch of a spectrum, can follow a component without making it."""
    parts, sizes = vector**2, abs(np.nan_to_num(loadings))
    is_slight = parts < _NEGLIGIBLE_PART * sizes**2 / (sizes**2).sum()
    followers = [k for k in ranked(sizes, SALIENT) if is_slight[k]]
    read = _read(found, np.where(is_slight, 0, loadings), SALIENT, names, parts if ordered else None)
    share = float(parts[followers].sum())
    if ordered:
        if not followers or read.shape == "weak":
            return found
        named = Terms.in_stretches(followers, loadings, names, parts)
        return replace(read, followers=named, followers_share=share)
    if not followers and parts.max() < _ONE_VARIABLE:
        return found
    order = np.argsort(-parts, kind="stable")
    makers = order[: 1 + int((parts[order].cumsum() < _MOST_OF_THE_AXIS).sum())].tolist()
    if followers and read.shape == "weak":  # only its followers correlate with it, so the axis has to speak
        read = _read(replace(found, measure="eigenvector"), vector, abs(vector[makers[-1]]).round(2), names)
    named = Terms.of(followers, loadings, names)
    return replace(read, makers=Terms.of(makers, parts, names), followers=named, followers_share=share)


def _stands_apart(fit: Fit, j: int) -> bool:
    """Whether the eigenvalue is so far from its neighbours that its eigenvector is no accident of the sample.

    Among q components of pure noise, the gaps are a few times λ √(2 / n) at most (North and others, 1982).
    """
    values = np.concatenate([fit.basis.values, fit.solution.left_out[:1]])[max(j - 1, 0) : j + 2]
    least = _STANDARD_ERRORS * np.sqrt(2 / fit.basis.weight) if fit.n_rows else _GAP_WITHOUT_N
    return bool((np.log(values[:-1] / np.maximum(values[1:], 1e-300)) > least).all())


def _turning_points(vector: Floats) -> list[int]:
    """Where a smooth eigenvector has its peaks and troughs, in order. There are none if it is not smooth."""
    sharpest_bend = abs(np.diff(vector, 2)).max(initial=0) / abs(vector).max()
    if max((np.diff(vector) ** 2).sum(), sharpest_bend) > _SMOOTH:
        return []
    heights = abs(vector) / abs(vector).max()
    # A lobe ends where the curve changes its sign or comes down nearly to zero.
    sides = np.sign(vector) * (heights >= _LOBE / 2)
    runs = np.split(np.arange(len(vector)), np.flatnonzero(np.diff(sides)) + 1)
    peaks = np.array([run[heights[run].argmax()] for run in runs if heights[run].max() >= _LOBE])
    if len(peaks) == 1 and (heights >= _LOBE).mean() > 0.5:  # a level, which has no peak to speak of
        return []
    return sorted(peaks[np.argsort(-heights[peaks], kind="stable")[:_MOST_TURNS]].tolist())
