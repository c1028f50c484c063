"""How many components are interpreted, and why."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._stats.counting.count import ComponentCount
from eigenlens._text import restate, say
from eigenlens._text.phrases import joined, span

ENOUGH = 0.8


@dataclass(frozen=True)
class Retention:
    k: int
    settled_by: Literal["count", "variance", "recommendation", "default", "share"]
    """``default`` is the first two, for want of any that are recommended.

    ``share`` is as many as carry ``ENOUGH`` of the variance, for want of a recommendation.
    """
    sentence: str


def is_fixed(fit: Fit) -> bool:
    """Whether the user settled the count."""
    return fit.method.counted_by in ("count", "variance")


def retention_of(fit: Fit, choice: ComponentCount | None) -> Retention:
    """``fit`` has a second component if its matrix has."""
    k = len(fit.components)
    if is_fixed(fit):
        by: Literal["count", "variance"] = "variance" if fit.method.variance else "count"
        opening = say(f"summary.count.by_{by}", k=k, target=100 * (fit.method.variance or 0))
        return Retention(k, by, joined(opening, *_opinion(k, choice)))
    if choice is None:
        k = min(int(np.searchsorted(fit.basis.cumulative_shares, ENOUGH - 1e-12)) + 1, k)
        remedy = say("summary.count.ask" if fit.n_rows else "summary.count.needs_n")
        return Retention(k, "share", joined(say("summary.count.by_share", k=k, enough=ENOUGH), remedy))
    if choice.recommended:
        return Retention(min(choice.recommended, k), "recommendation", restate(choice.reason))
    shown = say("summary.count.none", k=min(k, 2), components=span(fit.components[:2]))
    return Retention(min(k, 2), "default", joined(restate(choice.reason), shown))


def _opinion(k: int, choice: ComponentCount | None) -> list[str]:
    if choice is None:
        return []
    verdict = say("summary.count.agrees" if choice.recommended == k else "summary.count.differs")
    return [verdict if choice.recommended else "", restate(choice.reason)]
