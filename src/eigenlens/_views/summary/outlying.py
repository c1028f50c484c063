"""The findings on rows that stand out, and on those that a robust fit set aside."""

from collections.abc import Iterator, Sequence

from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._stats.outlying.robust import Masked
from eigenlens._stats.outlying.standouts import Cause, Standout, Standouts
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import brief
from eigenlens._text.phrases import joined, phrase
from eigenlens._views.summary.statements import Statement, left_out
from eigenlens._views.summary.summary import MOST_NAMED_ROWS, OUTLIER_LEVEL, Summary
from eigenlens._views.summary.treatment import is_prepared

_MOST_SET_ASIDE = 40


def rows_set_aside(summary: Summary) -> Iterator[Statement]:
    if note := summary.note("rows-set-aside"):
        rows = summary.row_names.listed(note.subjects, most=_MOST_SET_ASIDE)
        yield Statement(say("findings.set_aside.rows", n=len(note.subjects), rows=rows))


def outlying_rows(summary: Summary) -> Iterator[Statement]:
    if summary.fit.source is None:
        return
    if isinstance(found := summary.standouts, InputError):
        yield left_out(say("report.outliers.name"), found)
        return
    yield Statement(joined(*_how_many(summary, found)))
    if rows := found.rows[:MOST_NAMED_ROWS]:
        for row, name in zip(rows, summary.row_names.each([row.label for row in rows]), strict=True):
            yield Statement(_why(summary.fit, row), "item", say("findings.rows.lead", name=name))
        yield Statement(joined(*_small_print(summary.fit, rows)), "aside")


def _how_many(summary: Summary, found: Standouts) -> Iterator[str]:
    fit, flagged = summary.fit, found.flagged
    yield say(
        f"findings.rows.{'some' if flagged else 'none'}", count=flagged, n=found.judged, level=OUTLIER_LEVEL
    )
    if summary.thorough and isinstance(summary.masking, Masked):
        yield say("findings.rows.masked")
    elif flagged and not (fit.method.robust or categories_of(fit.recipe)):
        has_q = isinstance(summary.monitor, Monitor) and summary.monitor.limits.q
        chance = found.judged * (1 - OUTLIER_LEVEL ** (2 if has_q else 1))
        yield say("findings.rows.chance", expected=brief(chance, 1))
        if flagged > 2 * chance + MOST_NAMED_ROWS:
            yield say("findings.rows.too_many")
    if flagged and summary.note("serial-rows"):
        yield say("findings.rows.serial")
    if flagged > MOST_NAMED_ROWS:
        yield say("findings.rows.worst", shown=MOST_NAMED_ROWS)


def _small_print(fit: Fit, rows: Sequence[Standout]) -> Iterator[str]:
    yield say("findings.rows.robust_advice" if fit.method.robust else "findings.rows.advice")
    if any(row.by_q for row in rows):
        yield say("findings.rows.from_components")
    if is_prepared(fit):
        yield say("findings.rows.prepared")
    if fit.estimate.fills_gaps:
        yield say("findings.rows.filled")


def _why(fit: Fit, row: Standout) -> str:
    causes = [_cause(fit, cause) for cause in row.causes]
    times = brief(row.excess, 3 if row.excess > 1.01 else 5)
    return say(f"findings.rows.{'q' if row.by_q else 't2'}", times=times, causes=phrase(causes))


def _cause(fit: Fit, cause: Cause) -> str:
    name, spread = fit.names[cause.k], fit.basis.centring.std[cause.k]
    if category := categories_of(fit.recipe).get(name):
        side = "in" if cause.value > 0.5 else "not_in"
        return say(f"findings.rows.against.{side}", name=name, share=category.share)
    value, expected = brief(cause.value, spread=spread), brief(cause.expected, spread=spread)
    return say(f"findings.rows.against.{cause.against}", name=name, value=value, expected=expected)
