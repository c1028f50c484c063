"""The table as taken: what labels the rows, which columns were fitted, and what was not."""

from collections.abc import Iterator

from eigenlens._fit.fit import Fit
from eigenlens._text import say
from eigenlens._views.summary.statements import Statement
from eigenlens._views.summary.summary import Summary
from eigenlens._views.summary.treatment import treatment

_MOST_LISTED = 8


def as_taken(summary: Summary) -> Iterator[Statement]:
    """A clean table that was fitted as it stands takes one line."""
    fit = summary.fit
    for sentence in [_what_was_fitted(summary), *_gaps(fit), *treatment(fit)]:
        yield Statement(sentence, "item")


def _what_was_fitted(summary: Summary) -> str:
    fit = summary.fit
    values = {"p": fit.shape.p, "names": _variables(fit)}
    if fit.method.estimate == "given":
        return say(
            "findings.taken.matrix", matrix=say(f"model.{fit.basis.centring.scaling.matrix}"), **values
        )
    rows = say("findings.taken.rows", n=fit.n_rows)
    if fit.source and fit.source.label_name:
        rows = say("findings.taken.labelled", rows=rows, column=fit.source.label_name)
    elif summary.rows_count_from_zero:
        rows = say("findings.taken.unlabelled", rows=rows)
    return say("findings.taken.fitted", rows=rows, **values)


def _variables(fit: Fit) -> str:
    """Many that stand side by side in the table are given by the first and the last."""
    names, positions = fit.names, fit.source.selection.columns.variables if fit.source else ()
    if len(names) > _MOST_LISTED and positions and positions[-1] - positions[0] + 1 == len(names):
        return say("findings.taken.from_to", first=names[0], last=names[-1])
    return say("summary.meaning.several", names=names)


def _gaps(fit: Fit) -> Iterator[str]:
    moments, estimate = fit.moments, fit.method.estimate
    if fit.method.across_gaps and moments.gaps.any():
        yield say(f"findings.taken.{estimate}", n=int(moments.gaps.sum()))
    elif moments.dropped and estimate != "merged":
        yield say("findings.taken.dropped", n=moments.dropped)
