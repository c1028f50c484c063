"""The findings on rows that stand out, and on those that a robust fit set aside."""

from collections.abc import Iterator

from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.outlying.robust import Masked
from eigenlens._stats.outlying.standouts import Cause, Standout
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import brief
from eigenlens._text.phrases import joined, phrase
from eigenlens._views.summary.statements import Statement, left_out
from eigenlens._views.summary.summary import MOST_NAMED_ROWS, OUTLIER_LEVEL, Summary

_MOST_SET_ASIDE = 40


def rows_set_aside(summary: Summary) -> Iterator[Statement]:
    if note := summary.note("rows-set-aside"):
        rows = summary.row_names.listed(note.subjects, most=_MOST_SET_ASIDE)
        yield Statement(say("findings.set_aside.rows", n=len(note.subjects), rows=rows))


def outlying_rows(summary: Summary) -> Iterator[Statement]:
    fit, found, monitor = summary.fit, summary.standouts, summary.monitor
    if fit.source is None:
        return
    if isinstance(found, InputError):
        yield left_out(say("report.outliers.name"), found)
        return
    assert not isinstance(monitor, InputError)
    rows = found.rows[:MOST_NAMED_ROWS]
    is_masked = summary.thorough and isinstance(summary.masking, Masked)
    chance = found.judged * (1 - OUTLIER_LEVEL ** (2 if monitor.limits.q else 1))
    is_plain = bool(rows) and not (is_masked or fit.method.robust or categories_of(fit.recipe))
    opening = {
        "some" if rows else "none": True,
        "masked": is_masked,
        "chance": is_plain,
        "too_many": is_plain and found.flagged > 2 * chance + MOST_NAMED_ROWS,
        "serial": rows and summary.note("serial-rows"),
        "worst": len(rows) < found.flagged,
    }
    values = {"count": found.flagged, "n": found.judged, "level": OUTLIER_LEVEL, "shown": len(rows)}
    yield Statement(
        joined(
            *(
                say(f"findings.rows.{key}", expected=brief(chance, 1), **values)
                for key in opening
                if opening[key]
            )
        )
    )
    if not rows:
        return
    for row, name in zip(rows, summary.row_names.of_standouts(rows), strict=True):
        yield Statement(_why(summary, row), "item", say("findings.rows.lead", name=name))
    closing = {
        "robust_advice" if fit.method.robust else "advice": True,
        "from_components": any(cause.against == "components" for row in rows for cause in row.causes),
        "prepared": len(fit.recipe.steps) > bool(categories_of(fit.recipe)),
        "filled": fit.estimate.fills_gaps,
    }
    yield Statement(joined(*(say(f"findings.rows.{key}") for key in closing if closing[key])), "aside")


def _why(summary: Summary, row: Standout) -> str:
    causes = [_cause(summary.fit, cause) for cause in row.causes]
    times = brief(row.excess, 3 if row.excess > 1.01 else 5)
    return say(f"findings.rows.{'q' if row.by_q else 't2'}", times=times, causes=phrase(causes))


def _cause(fit: Fit, cause: Cause) -> str:
    name, spread = fit.names[cause.k], fit.basis.centring.std[cause.k]
    if category := categories_of(fit.recipe).get(name):
        return say(
            f"findings.rows.against.{'in' if cause.value > 0.5 else 'not_in'}",
            name=name,
            share=category.share,
        )
    value, expected = brief(cause.value, spread=spread), brief(cause.expected, spread=spread)
    return say(f"findings.rows.against.{cause.against}", name=name, value=value, expected=expected)
