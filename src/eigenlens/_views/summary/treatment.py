"""What was done to the table before its matrix was formed, beyond plain centring or standardising."""

from collections.abc import Iterator

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._text import say


def treatment(fit: Fit, section: str = "summary.treatment") -> Iterator[str]:
    """A sentence for each step, in order. ``section`` of the catalogue has the words."""
    names, preparation, scaling = fit.names, fit.preparation, fit.basis.centring.scaling
    if preparation.per is not None:
        yield say(f"{section}.per", column=preparation.per)
    for step, columns in ("log", preparation.log), ("log1p", preparation.log1p):
        if len(columns) == len(names):
            yield say(f"{section}.{step}_all")
        elif columns:
            yield say(f"{section}.{step}", columns=[names[k] for k in columns])
    if scaling.power and not scaling.standardises:
        yield say(f"{section}.standardised" if scaling.power == 1 else f"{section}.pareto")
    if scaling.weights is not None:
        changed = np.flatnonzero(scaling.weights != 1)
        items = [say("summary.with_value", name=names[k], value=f"{scaling.weights[k]:.4g}") for k in changed]
        yield say(f"{section}.column_weights", items=items)
    if fit.method.weights:
        whole = fit.method.weights == "frequency" and abs(fit.basis.weight - round(fit.basis.weight)) < 1e-6
        yield say(f"{section}.{fit.method.weights}", n=f"{fit.basis.weight:,.{0 if whole else 1}f}")
    if fit.method.robust:
        aside = _set_aside(fit)
        yield say(f"{section}.robust")
        if fit.source:
            yield say(f"{section}.set_aside", n=aside) if aside else say(f"{section}.none_set_aside")


def rows_apart(fit: Fit) -> dict[str, int]:
    """How many rows the user excluded, and how many the user made supplementary."""
    if fit.source is None:
        return {}
    selection = fit.source.selection
    return {
        "excluded": len(selection.excluded),
        "supplementary": len(selection.supplementary) - _set_aside(fit),
    }


def _set_aside(fit: Fit) -> int:
    """How many of the supplementary rows are so because a robust fit left them out."""
    return sum(len(note.subjects) for note in fit.notes if note.code == "rows-set-aside")
