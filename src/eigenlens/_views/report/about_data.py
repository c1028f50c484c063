"""Where the table came from, how it was read, and each variable's figures."""

from collections.abc import Iterator

from eigenlens._fit.fit import Fit
from eigenlens._stats.adequacy import kmo_verdict, msa_of
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import column, fixed, p_value
from eigenlens._text.phrases import joined
from eigenlens._views.pages.document import CaptionedTable, Element, Paragraph, name
from eigenlens._views.report.exhibits import MOST_LINES, head, shown_variables
from eigenlens._views.summary.checks import needs_checking
from eigenlens._views.summary.statements import Statement, left_out
from eigenlens._views.summary.summary import Summary

_AMONG_THE_FINDINGS = ("tied-components", "rows-set-aside")


def about_data(summary: Summary, origin: str) -> Iterator[Element]:
    fit, found = summary.fit, summary.adequacy
    notes = [note for note in fit.notes if not needs_checking(note) and note.code not in _AMONG_THE_FINDINGS]
    items = [origin or _origin(fit), *(restate(note.message) for note in notes[:MOST_LINES])]
    yield from (Statement(item, "item") for item in items if item)
    yield from _variables(summary)
    if not isinstance(found, InputError):
        test = {"chi2": found.chi2, "df": found.df, "p": p_value(found.p_value)}
        yield Paragraph(say("report.adequacy.result", kmo=found.kmo, verdict=kmo_verdict(found.kmo), **test))
    elif fit.n_rows and (fit.source or fit.moments.full):
        yield left_out(say("report.adequacy.name"), found)


def _origin(fit: Fit) -> str:
    """For a file of rows, the notes say it."""
    if not fit.estimate.refits:
        return say(f"report.data.{fit.estimate.name}")
    return "" if fit.call and fit.call.paths else say("report.data.in_memory")


def _variables(summary: Summary) -> Iterator[Element]:
    fit, (shown, part) = summary.fit, shown_variables(summary, summary.interpreted)
    centring, gaps, variables = fit.basis.centring, fit.moments.gaps, fit.names
    shown.sort()
    columns = {}
    spreads = centring.std[shown]
    if "mean" not in fit.unknown:
        narrowest = float(min(spreads[spreads > 0], default=0))
        columns["mean"] = column(centring.mean[shown], 3, spread=narrowest)
    if "std" not in fit.unknown:
        columns["std"] = column(spreads, 3)
    if gaps.any() and fit.estimate.refits:  # in a merged fit they would be the added rows' alone
        columns["gaps"] = [f"{gaps[k]:,}" for k in shown]
    units = say("report.data.prepared" if fit.recipe else "report.data.own_units") if columns else ""
    if not isinstance(summary.adequacy, InputError):
        columns["msa"] = [fixed(value, 2) for value in msa_of(summary.adequacy)[shown]]
    if columns:
        rows = list(zip((name(variables[k]) for k in shown), *columns.values(), strict=True))
        filled = say("report.data.filled") if "gaps" in columns and fit.estimate.fills_gaps else ""
        caption = joined(units, filled, say("report.data.msa") if "msa" in columns else "", part)
        yield CaptionedTable(caption, head("variable", *columns), rows)
