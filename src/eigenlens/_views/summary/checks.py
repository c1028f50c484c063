"""What a careful analyst would look into before believing the result."""

from collections.abc import Iterator

import numpy as np

from eigenlens._advice.suited_steps import shares_one_unit
from eigenlens._fit.fit import Fit
from eigenlens._stats.adequacy import Adequacy, msa_of
from eigenlens._stats.outlying.robust import Masked
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._text.numbers import brief
from eigenlens._text.remedies import remedy
from eigenlens._views.summary.row_names import RowNames
from eigenlens._views.summary.statements import Statement
from eigenlens._views.summary.terms import Terms

_INFO_THAT_MATTERS = (
    "gaps-filled",
    "rank-deficient",
    "total-column",
    "skewed-column",
    "suited-steps",
    "serial-rows",
)
_UNEQUAL_SPREADS = 10
_LOW_KMO, _LOW_MSA = 0.6, 0.5


def needs_checking(note: Note) -> bool:
    return note.level == "warning" or note.code in _INFO_THAT_MATTERS


def about_masking(fit: Fit, found: Masked, names: RowNames) -> Statement:
    text = say("summary.checks.masked", n=found.count, total=found.set_aside, rows=names.listed(found.labels))
    robust = remedy(
        say("summary.remedies.robust"), unset=["polychoric"] if fit.estimate.latent else [], robust=True
    )
    return Statement(text, "item", remedies=(robust,))


def about_the_table(fit: Fit) -> Iterator[Statement]:
    centring, names = fit.basis.centring, fit.names
    spreads = np.where(centring.active, centring.spread, np.nan)
    widest, narrowest = int(np.nanargmax(spreads)), int(np.nanargmin(spreads))
    times, codes = spreads[widest] / spreads[narrowest], {note.code for note in fit.notes}
    if _units_may_differ(fit) and times > _UNEQUAL_SPREADS and "dominant-column" not in codes:
        text = say(
            "summary.checks.spreads", times=brief(times, 2), widest=names[widest], narrowest=names[narrowest]
        )
        scale = remedy(say("summary.remedies.scale"), scale=True)
        yield Statement(text, "item", remedies=(scale,), variables=(widest, narrowest))
    if fit.basis.weight <= (p := int(centring.active.sum())):
        yield Statement(say("summary.checks.few_rows", n=fit.n_rows, p=p), "item")


def _units_may_differ(fit: Fit) -> bool:
    return fit.basis.centring.scaling.keeps_units and not shares_one_unit(fit)


def about_adequacy(fit: Fit, found: Adequacy) -> Iterator[Statement]:
    if found.p_value >= 0.05:
        yield Statement(say("summary.checks.bartlett", p=found.p_value), "item")
        return
    if fit.basis.centring.active.sum() <= 2:  # the measures are then 0.5 whatever the data
        return
    if round(found.kmo, 3) < _LOW_KMO:
        yield Statement(say("summary.checks.kmo", kmo=found.kmo, least=_LOW_KMO), "item")
    msa = msa_of(found)
    if low := Terms.of([int(k) for k in np.argsort(msa) if msa[k].round(2) < _LOW_MSA], msa, fit.names):
        text = say("summary.checks.msa", names=low.phrase(), n=low.total, least=_LOW_MSA)
        yield Statement(text, "item", variables=low.positions)


def what_was_checked(fit: Fit, *, adequacy: bool, masking: bool) -> str:
    schema = fit.source and fit.source.reader.schema
    is_screened = bool(schema and (schema.named or schema.origin))
    done = {
        "gaps": bool(schema),
        "cells": is_screened,
        "shape": is_screened,
        "masking": masking,
        "definite": not fit.estimate.observed,
        "spreads": _units_may_differ(fit),
        "rank": True,
        "size": bool(fit.n_rows),
        "adequacy": adequacy,
    }
    items = [say(f"summary.checked.{check}") for check in done if done[check]]
    return say("summary.checked.all", items=say("summary.checked.separator").join(items))
