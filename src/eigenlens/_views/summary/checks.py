"""What a careful analyst would look into before believing the result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._stats.adequacy import Adequacy, msa_of
from eigenlens._stats.ordering import has_ordered_variables
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._text.phrases import phrase
from eigenlens._views.summary.meaning import Terms

_INFO_THAT_MATTERS = ("gaps-filled", "rank-deficient", "total-column", "skewed-column", "serial-rows")
_UNEQUAL_SPREADS = 10
_LOW_KMO, _LOW_MSA = 0.6, 0.5


@dataclass(frozen=True)
class Doubt:
    sentence: str
    variables: tuple[int, ...] = ()
    """The positions of those that it names."""


def needs_checking(note: Note) -> bool:
    return note.level == "warning" or note.code in _INFO_THAT_MATTERS


def about_the_table(fit: Fit) -> Iterator[Doubt]:
    centring, names = fit.basis.centring, fit.names
    spreads = np.where(centring.active, centring.spread, np.nan)
    widest, narrowest = int(np.nanargmax(spreads)), int(np.nanargmin(spreads))
    times, codes = spreads[widest] / spreads[narrowest], {note.code for note in fit.notes}
    if _units_may_differ(fit) and times > _UNEQUAL_SPREADS and "dominant-column" not in codes:
        values = {"widest": names[widest], "narrowest": names[narrowest]}
        size = f"{times:,.0f}" if times < 1e9 else f"{times:.1e}"
        yield Doubt(say("summary.checks.spreads", times=size, **values), (widest, narrowest))
    if fit.basis.weight <= (p := int(centring.active.sum())):
        yield Doubt(say("summary.checks.few_rows", n=fit.n_rows, p=p))


def _units_may_differ(fit: Fit) -> bool:
    """Unscaled variables along an axis, as in a spectrum, share their unit."""
    return fit.basis.centring.scaling.keeps_units and not has_ordered_variables(fit)


def about_adequacy(fit: Fit, found: Adequacy) -> Iterator[Doubt]:
    if found.p_value >= 0.05:
        yield Doubt(say("summary.checks.bartlett", p=found.p_value))
        return
    if fit.basis.centring.active.sum() <= 2:  # the measures are then 0.5 whatever the data
        return
    if round(found.kmo, 3) < _LOW_KMO:
        yield Doubt(say("summary.checks.kmo", kmo=found.kmo, least=_LOW_KMO))
    msa = msa_of(found)
    if low := Terms.of([int(k) for k in np.argsort(msa) if msa[k].round(2) < _LOW_MSA], msa, fit.names):
        items = [say("summary.with_value", name=term.name, value=f"{term.value:.2f}") for term in low.named]
        sentence = say("summary.checks.msa", names=phrase(items, low.total), n=low.total, least=_LOW_MSA)
        yield Doubt(sentence, tuple(term.position for term in low.named))


def what_was_checked(fit: Fit, *, adequacy: bool, masking: bool) -> str:
    schema = fit.source and fit.source.reader.schema
    is_screened = bool(schema and (schema.named or schema.origin))
    done = {
        "gaps": bool(schema),
        "cells": is_screened,
        "shape": is_screened,
        "masking": masking,
        "definite": fit.method.estimate == "given",
        "spreads": _units_may_differ(fit),
        "rank": True,
        "size": bool(fit.n_rows),
        "adequacy": adequacy,
    }
    items = [say(f"summary.checked.{check}") for check in done if done[check]]
    return say("summary.checked.all", items=say("summary.checked.separator").join(items))
