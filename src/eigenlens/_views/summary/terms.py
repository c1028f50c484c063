"""Variables that a sentence names, each with a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import fixed
from eigenlens._text.phrases import phrase

_MOST_NAMED = 5
_MOST_STRETCHES = 3


@dataclass(frozen=True)
class Term:
    position: int
    name: str
    value: float

    def phrase(self, *, values: bool) -> str:
        key = "summary.with_value" if values else "summary.quoted"
        return say(key, name=self.name, value=fixed(self.value, 2))


@dataclass(frozen=True)
class Stretch:
    """Neighbouring variables, such as a band of a spectrum."""

    first: Term
    last: Term
    peak: Term

    def phrase(self, *, values: bool) -> str:
        if self.first == self.last:
            return self.peak.phrase(values=values)
        span = say("summary.from_to", first=self.first.name, last=self.last.name)
        strongest = say("summary.stretch", span=span, name=self.peak.name, value=fixed(self.peak.value, 2))
        return strongest if values else span


@dataclass(frozen=True)
class Terms:
    """The first few, and how many there are in all."""

    named: tuple[Term, ...] = ()
    total: int = 0
    stretches: tuple[Stretch, ...] = ()
    """Where there are any, ``named`` has their ends and peaks."""

    @classmethod
    def of(cls, chosen: Sequence[int], values: Floats, names: Sequence[str]) -> "Terms":
        # "And 1 other" would take the room of the name that it hides.
        shown = chosen if len(chosen) <= _MOST_NAMED + 1 else chosen[:_MOST_NAMED]
        return cls(tuple(Term(k, names[k], float(values[k])) for k in shown), len(chosen))

    @classmethod
    def in_stretches(
        cls, chosen: Sequence[int], values: Floats, names: Sequence[str], parts: Floats
    ) -> "Terms":
        """For many ordered variables: the runs of neighbours whose ``parts`` make up most of the axis."""
        plain, places = cls.of(chosen, values, names), np.sort(chosen)
        runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
        if len(plain.named) == plain.total:
            return plain
        strongest = np.argsort([-parts[run].sum() for run in runs], kind="stable")[:_MOST_STRETCHES]
        runs = [runs[i] for i in sorted(strongest)]
        marks = [(run[0], run[-1], run[abs(values[run]).argmax()]) for run in runs]
        terms = [[Term(int(k), names[k], float(values[k])) for k in each] for each in marks]
        return cls(tuple(chain(*terms)), plain.total, tuple(Stretch(*each) for each in terms))

    @property
    def positions(self) -> tuple[int, ...]:
        return tuple(term.position for term in self.named)

    def __bool__(self) -> bool:
        return bool(self.total)

    def phrase(self, *, values: bool = True) -> str:
        if self.stretches:
            rest = self.total - sum(each.last.position - each.first.position + 1 for each in self.stretches)
            return phrase([each.phrase(values=values) for each in self.stretches], len(self.stretches) + rest)
        return phrase([term.phrase(values=values) for term in self.named], self.total) if self else ""


NO_TERMS = Terms()
