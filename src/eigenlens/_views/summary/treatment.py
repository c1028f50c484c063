"""What was done to the table before its matrix was formed, beyond plain centring or standardising."""

from collections.abc import Iterator

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._text import say
from eigenlens._text.numbers import brief, count


def about_gaps(fit: Fit, section: str) -> Iterator[str]:
    """What became of them. ``section`` of the catalogue has the words."""
    moments, estimate = fit.moments, fit.estimate
    if estimate.across_gaps and moments.gaps.any():
        yield say(f"{section}.{'filled' if estimate.fills_gaps else 'pairwise'}", n=int(moments.gaps.sum()))
    if moments.dropped and estimate.refits:  # a model does not remember how many rows it dropped
        yield say(f"{section}.{'blank' if estimate.across_gaps else 'dropped'}", n=moments.dropped)
    if fit.reading.gaps_are_zero:
        yield say(f"{section}.zero")


def treatment(fit: Fit, section: str = "summary.treatment") -> Iterator[str]:
    """A sentence for each step, in order. ``section`` of the catalogue has the words."""
    names, scaling = fit.names, fit.basis.centring.scaling
    read = fit.reading.options
    if words := read.get("answers"):
        yield say(f"{section}.answers", lowest=words[0], highest=words[-1], n=len(words))
    if (fraction := read.get("below_limit")) is not None:
        yield say(f"{section}.below_limit", fraction=fraction)
    yield from fit.recipe.sentences()
    categories = categories_of(fit.recipe)
    if scaling.power and not scaling.standardises and not categories:
        yield say(f"{section}.standardised" if scaling.power == 1 else f"{section}.pareto")
    if scaling.weights is not None:
        # The recipe has already said that a category is weighted by 1 minus its share.
        given = scaling.weights / [1 - categories[name].share if name in categories else 1 for name in names]
        changed = np.flatnonzero(~np.isclose(given, 1, rtol=1e-9))
        if items := [say("summary.with_value", name=names[k], value=brief(given[k], 4)) for k in changed]:
            yield say(f"{section}.column_weights", items=items)
    if fit.method.weights:
        yield say(f"{section}.{fit.method.weights}", n=count(fit.basis.weight))
    if fit.method.robust:
        aside = n_set_aside(fit)
        yield say(f"{section}.robust")
        if fit.source:
            yield say(f"{section}.set_aside", n=aside) if aside else say(f"{section}.none_set_aside")


def is_prepared(fit: Fit) -> bool:
    """Whether the recipe does more than turn categories into variables."""
    return len(fit.recipe.steps) > bool(categories_of(fit.recipe))


def n_set_aside(fit: Fit) -> int:
    """How many of the supplementary rows are so because a robust fit left them out."""
    return sum(len(note.subjects) for note in fit.notes if note.code == "rows-set-aside")
