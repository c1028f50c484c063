"""What was analysed: where it came from, what was left out or done to it, and each variable's figures."""

from collections.abc import Iterator

from eigenlens._fit.fit import Fit
from eigenlens._stats.adequacy import kmo_verdict, msa_of
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.phrases import joined
from eigenlens._views.pages.document import Bullets, CaptionedTable, Element, Paragraph, left_out, name
from eigenlens._views.pages.number_formats import fixed, measurement, number, p_value
from eigenlens._views.report.exhibits import MOST_LINES, head, shown_variables
from eigenlens._views.summary.checks import needs_checking
from eigenlens._views.summary.summary import Summary
from eigenlens._views.summary.treatment import rows_apart, treatment


def about_data(summary: Summary, origin: str) -> Iterator[Element]:
    fit, found = summary.fit, summary.adequacy
    notes = [note for note in fit.notes if not needs_checking(note) and note.code != "tied-components"]
    used = joined(
        say("report.data.used", n=fit.n_rows, p=fit.shape.p) if fit.method.estimate != "given" else "",
        *(say(f"report.data.{kind}", n=n) for kind, n in rows_apart(fit).items() if n),
    )
    items = [origin or _origin(fit), *(restate(note.message) for note in notes[:MOST_LINES]), used]
    yield Bullets([*filter(None, items), *treatment(fit)])
    yield from _variables(summary)
    if not isinstance(found, InputError):
        test = {"chi2": found.chi2, "df": found.df, "p": p_value(found.p_value)}
        yield Paragraph(say("report.adequacy.result", kmo=found.kmo, verdict=kmo_verdict(found.kmo), **test))
    elif fit.n_rows and (fit.source or fit.moments.full):
        yield left_out(say("report.adequacy.name"), found)


def _origin(fit: Fit) -> str:
    """For a file of rows, the notes say it."""
    if fit.method.estimate in ("given", "merged", "saved"):
        return say(f"report.data.{fit.method.estimate}")
    return "" if fit.call and fit.call.paths else say("report.data.in_memory")


def _variables(summary: Summary) -> Iterator[Element]:
    fit, (shown, part) = summary.fit, shown_variables(summary, summary.interpreted)
    centring, gaps, variables = fit.basis.centring, fit.moments.gaps, fit.names
    shown.sort()
    columns = {}
    if "mean" not in fit.unknown:
        columns["mean"] = [measurement(centring.mean[k], centring.std[k], 3) for k in shown]
    if "std" not in fit.unknown:
        columns["std"] = [number(centring.std[k], 3) for k in shown]
    if gaps.any() and fit.method.estimate != "merged":  # there they would be the added rows' alone
        columns["gaps"] = [f"{gaps[k]:,}" for k in shown]
    units = say("report.data.prepared" if fit.preparation else "report.data.own_units") if columns else ""
    if not isinstance(summary.adequacy, InputError):
        columns["msa"] = [fixed(value, 2) for value in msa_of(summary.adequacy)[shown]]
    if columns:
        rows = list(zip((name(variables[k]) for k in shown), *columns.values(), strict=True))
        caption = joined(units, say("report.data.msa") if "msa" in columns else "", part)
        yield CaptionedTable(caption, head("variable", *columns), rows)
