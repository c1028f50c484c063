"""What a component measures: the variables at its two ends, or the shape of its eigenvector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Literal

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.phrases import phrase
from eigenlens._views.summary.salience import SALIENT, ranked

_MOST_NAMED = 5
_NOTICEABLE = 0.25
_ONE_VARIABLE = 0.9
_STANDARD_ERRORS, _GAP_WITHOUT_N = 2.5, 0.3
_FEWEST_IN_A_CURVE, _FEWEST_IN_A_SPECTRUM, _MOST_TURNS = 6, 30, 6
_SMOOTH, _VERY_SMOOTH = 0.8, 0.25
"""Σ (u_k+1 − u_k)² is near 2 for a unit vector in random order, and near 0 for a smooth one."""
_LOBE = 0.3
_CONCENTRATED = 0.7


@dataclass(frozen=True)
class Term:
    position: int
    name: str
    value: float


@dataclass(frozen=True)
class Stretch:
    """Neighbouring variables, such as a band of a spectrum."""

    first: Term
    last: Term
    peak: Term

    @property
    def phrase(self) -> str:
        key = "summary.meaning.several" if self.first == self.last else "summary.meaning.stretch"
        return say(key, names=[self.first.name], last=self.last.name)


@dataclass(frozen=True)
class Terms:
    """Variables for a sentence: the first few, and how many there are in all."""

    named: tuple[Term, ...] = ()
    total: int = 0
    stretches: tuple[Stretch, ...] = ()
    """Where there are any, they hold all the variables, and ``named`` has their ends and peaks."""

    @classmethod
    def of(cls, chosen: Sequence[int], values: Floats, names: Sequence[str]) -> "Terms":
        # "And 1 other" would take the room of the name that it hides.
        shown = chosen if len(chosen) <= _MOST_NAMED + 1 else chosen[:_MOST_NAMED]
        return cls(tuple(Term(k, names[k], float(values[k])) for k in shown), len(chosen))

    def in_stretches(self, chosen: Sequence[int], values: Floats, names: Sequence[str]) -> "Terms":
        """The same variables as a few runs of neighbours, if they are too many to name."""
        places = np.sort(chosen)
        runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
        if len(self.named) == self.total or len(runs) > _MOST_NAMED:
            return self
        marks = [(run[0], run[-1], run[abs(values[run]).argmax()]) for run in runs]
        terms = [[Term(int(k), names[k], float(values[k])) for k in each] for each in marks]
        return Terms(tuple(chain(*terms)), self.total, tuple(Stretch(*each) for each in terms))

    def __bool__(self) -> bool:
        return bool(self.total)

    @property
    def phrase(self) -> str:
        if self.stretches:
            return phrase([stretch.phrase for stretch in self.stretches])
        names, rest = [term.name for term in self.named], self.total - len(self.named)
        return say("summary.meaning.many" if rest else "summary.meaning.several", names=names, n=rest)


@dataclass(frozen=True)
class Meaning:
    component: str
    share: float
    shape: Literal["contrast", "high", "low", "all_high", "all_low", "weak", "curve"]
    measure: Literal["loading", "pattern", "eigenvector"]
    """What the values of the terms are."""
    high: Terms = Terms()
    low: Terms = Terms()
    others: Terms = Terms()
    """The closest variables of a ``weak`` component, and the peaks and troughs of a ``curve``, in order.

    Otherwise those that go the other way, more weakly.
    """
    alone: Term | None = None
    """A variable that is nearly the whole axis, with its share of it."""

    @property
    def variables(self) -> list[int]:
        """The positions of all that it names."""
        terms = [*self.high.named, *self.low.named, *self.others.named, *filter(None, [self.alone])]
        return [term.position for term in terms]

    @property
    def sentence(self) -> str:
        """In short, for a place where the numbers stand nearby."""
        kind = "by_weights" if self.measure == "eigenvector" and self.shape != "curve" else "plain"
        course = [
            say(f"summary.meaning.{'peak' if term.value > 0 else 'trough'}", name=term.name)
            for term in self.others.named
        ]
        sides = {"high": self.high.phrase, "low": self.low.phrase, "others": self.others.phrase}
        told = say(f"summary.meaning.{self.shape}", component=self.component, course=course, **sides)
        return say(f"summary.meaning.{kind}", sentence=told)


def meaning_of(components: Components, j: int) -> Meaning:
    """Rotated components are read from their pattern."""
    fit, names, loadings = components.fit, components.fit.names, components.loadings[:, j]
    shape, high, low, others = _read(loadings, SALIENT)
    found = Meaning(
        components.names[j],
        float(components.shares[j]),
        shape,
        "pattern" if components.oblique else "loading",
        Terms.of(high, loadings, names),
        Terms.of(low, loadings, names),
        Terms.of(others, loadings, names),
    )
    if _is_spectrum(np.nan_to_num(loadings)):
        ends = found.high.in_stretches(high, loadings, names), found.low.in_stretches(low, loadings, names)
        found = replace(found, high=ends[0], low=ends[1])
    if components.rotation:
        return found
    vector = fit.basis.vectors[:, j]
    largest = int(abs(vector).argmax())
    if vector[largest] ** 2 >= _ONE_VARIABLE and fit.basis.centring.active.sum() > 1:
        return replace(found, alone=Term(largest, names[largest], float(vector[largest] ** 2)))
    if shape not in ("high", "low", "weak") or not (_is_spectrum(vector) or _stands_apart(fit, j)):
        return found
    plain = Meaning(found.component, found.share, "curve", "eigenvector")
    if len(turns := _turning_points(vector)) > (shape != "weak"):
        return replace(plain, others=Terms.of(turns, vector, names))
    return (shape == "weak" and _by_weights(plain, vector, names)) or found


def _read(
    values: Floats, least: float
) -> tuple[
    Literal["contrast", "high", "low", "all_high", "all_low", "weak"], list[int], list[int], list[int]
]:
    high, low = ranked(values, least), ranked(-values, least)
    if high and low:
        return "contrast", high, low, []
    if not (high or low):
        return "weak", [], [], ranked(abs(values), 0)[:3]
    if len(high or low) == np.isfinite(values).sum() > 2:
        return "all_high" if high else "all_low", high, low, []
    return "high" if high else "low", high, low, ranked(-values if high else values, _NOTICEABLE)[:2]


def _is_spectrum(values: Floats) -> bool:
    """Whether they are many, and each is so close to the next that their order cannot be an accident."""
    spread = ((values - values.mean()) ** 2).sum()
    return len(values) >= _FEWEST_IN_A_SPECTRUM and bool((np.diff(values) ** 2).sum() < _VERY_SMOOTH * spread)


def _stands_apart(fit: Fit, j: int) -> bool:
    """Whether the eigenvalue is so far from its neighbours that its eigenvector is no accident of the sample.

    Among q components of pure noise, the gaps are a few times λ √(2 / n) at most (North and others, 1982).
    """
    values = np.concatenate([fit.basis.values, fit.solution.left_out[:1]])[max(j - 1, 0) : j + 2]
    least = _STANDARD_ERRORS * np.sqrt(2 / fit.basis.weight) if fit.n_rows else _GAP_WITHOUT_N
    return bool((np.log(values[:-1] / np.maximum(values[1:], 1e-300)) > least).all())


def _turning_points(vector: Floats) -> list[int]:
    """Where a smooth eigenvector has its peaks and troughs, in order. There are none if it is not smooth."""
    if len(vector) < _FEWEST_IN_A_CURVE or (np.diff(vector) ** 2).sum() > _SMOOTH:
        return []
    large = np.flatnonzero(abs(vector) >= _LOBE * abs(vector).max())
    edges = [0, *(np.flatnonzero(np.diff(np.sign(vector[large]))) + 1), len(large)]
    lobes = [large[start:stop] for start, stop in pairwise(edges)]
    if len(lobes) == 1 and 2 * len(large) > len(vector):  # a level, which has no peak to speak of
        return []
    peaks = np.array([lobe[abs(vector[lobe]).argmax()] for lobe in lobes])
    return sorted(peaks[np.argsort(-abs(vector[peaks]), kind="stable")[:_MOST_TURNS]].tolist())


def _by_weights(plain: Meaning, vector: Floats, names: Sequence[str]) -> Meaning | None:
    """From the entries above the average size, if those that can be named make up most of the axis."""
    shape, high, low, _ = _read(vector, 1 / np.sqrt(len(vector)))
    ends = Terms.of(high, vector, names), Terms.of(low, vector, names)
    if sum(term.value**2 for end in ends for term in end.named) < _CONCENTRATED:
        return None
    return replace(plain, shape=shape, high=ends[0], low=ends[1])
