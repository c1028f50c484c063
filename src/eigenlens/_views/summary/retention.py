"""How many components are interpreted, and why."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._stats.components import keeping
from eigenlens._stats.counting.count import ComponentCount
from eigenlens._text import say
from eigenlens._text.phrases import joined, span
from eigenlens._text.remedies import Remedy

ENOUGH = 0.8


@dataclass(frozen=True)
class Retention:
    k: int
    settled_by: Literal["count", "variance", "recommendation", "default", "share"]
    """``default`` is the first two, for want of any that are recommended.

    ``share`` is as many as carry ``ENOUGH`` of the variance, for want of a recommendation.
    """
    decision: str
    opinion: str = ""
    """What the data says of a count that the user chose. It gives no order."""
    remedies: tuple[Remedy, ...] = ()

    @property
    def sentence(self) -> str:
        return joined(self.decision, self.opinion)


def is_fixed(fit: Fit) -> bool:
    """Whether the user settled the count."""
    return fit.method.counted_by in ("count", "variance")


def decimals_for(shares: Floats) -> int:
    """How many a column of these needs as percentages, up to three, so that none reads as zero."""
    return 1 + sum(int(0 < shares.min() < 0.5 * 10**-places) for places in (3, 4))


def retention_of(fit: Fit, choice: ComponentCount | None) -> Retention:
    """``fit`` has a second component if its matrix has."""
    k, offered = len(fit.components), choice.remedies if choice else ()
    if is_fixed(fit):
        by: Literal["count", "variance"] = "variance" if fit.method.variance else "count"
        opening = say(f"summary.count.by_{by}", k=k, target=100 * (fit.method.variance or 0))
        return Retention(k, by, opening, _opinion(k, choice), offered)
    if choice is None:
        k = min(int(np.searchsorted(fit.basis.cumulative_shares, ENOUGH - 1e-12)) + 1, k)
        decision = say("summary.count.by_share", k=k, enough=ENOUGH)
        hint = say("summary.count.ask" if fit.n_rows else "summary.count.needs_n")
        return Retention(k, "share", joined(decision, hint), remedies=keeping(fit, "auto"))
    if choice.recommended:
        return Retention(min(choice.recommended, k), "recommendation", choice.reason, remedies=offered)
    shown = say("summary.count.none", k=min(k, 2), components=span(fit.components[:2]))
    return Retention(min(k, 2), "default", joined(choice.reason, shown), remedies=offered)


def _opinion(k: int, choice: ComponentCount | None) -> str:
    if choice is None:
        return ""
    verdict = "agrees" if choice.recommended == k else "differs" if choice.recommended else "no_support"
    return joined(say(f"summary.count.{verdict}", k=choice.recommended), choice.evidence)
