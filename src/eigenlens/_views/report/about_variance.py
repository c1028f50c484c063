"""The eigenvalues, the rules for how many to keep, and their uncertainty."""

import math
from collections.abc import Iterator

import numpy as np

from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import fixed, format_for, percent
from eigenlens._text.phrases import joined
from eigenlens._views.pages.document import CaptionedTable, Element, name
from eigenlens._views.report.exhibits import MOST_LINES, figure, head, in_blocks, shown_variables
from eigenlens._views.summary.summary import Summary

_EIGENVALUES = 10
_INTERVALS_SIDE_BY_SIDE = 6


def about_variance(summary: Summary) -> Iterator[Element]:
    solution, choice = summary.kept.solution, summary.choice
    yield figure("scree", summary.kept, {}, *_about_the_line(summary))
    spectrum = np.concatenate([solution.basis.values, solution.left_out])
    values = spectrum[: int(np.clip(summary.count.k + 2, _EIGENVALUES, MOST_LINES))]
    total = solution.basis.centring.total_variance
    shares = values / total
    written = format_for([total, *values])
    columns = {
        "component": [f"PC{j + 1}" for j in range(len(values))],
        "eigenvalue": list(map(written, values)),
        "share": list(map(percent, shares)),
        "cumulative": list(map(percent, shares.cumsum())),
    }
    if choice:
        columns["chance"] = [*map(written, choice.line), *[""] * len(values)]
    caption = joined(
        say("report.variance.caption", total=written(total)),
        say("report.variance.chance") if choice else "",
        say("report.variance.leading", shown=len(values)) if shares.sum() < 1 - 1e-9 else "",
    )
    yield CaptionedTable(caption, head(*columns), list(zip(*columns.values(), strict=False)))
    if choice:
        rules = [
            [say(f"stats.rule.{rule}"), f"{k:,}", say(f"report.rule.{rule}")]
            for rule, k in choice.counts.items()
            if k is not None
        ]
        yield CaptionedTable(say("report.variance.rules"), head("rule", "count", "keeps"), rules, worded=(2,))


def _about_the_line(summary: Summary) -> Iterator[str]:
    """What the line of chance means, and why the kept components are not just those above it."""
    if (choice := summary.choice) is None:
        return
    yield say("report.variance.line")
    above, k = choice.counts["parallel"] or 0, summary.count.k
    if summary.count.settled_by != "recommendation" or summary.fit.shape.p == 1:
        return
    if k > above:
        yield say("report.variance.kept_under", first=f"PC{above + 1}")
    elif k < above:
        yield say("report.variance.left_above", last=f"PC{k}")


def about_intervals(summary: Summary) -> Iterator[Element]:
    """Where there are none, the findings say why."""
    if isinstance(found := summary.stability, InputError):
        return
    basis, names = summary.described.basis, summary.described.components
    written = format_for(basis.values)
    rows = [
        [
            names[j],
            written(basis.values[j]),
            say("findings.range", lower=written(lower), upper=written(upper) or "∞"),
            percent(found.steadiness[j]),
            say("report.intervals.stable" if found.stable[j] else "report.intervals.unstable"),
        ]
        for j, (lower, upper) in enumerate(found.values)
    ]
    values = {"n": found.resamples, "level": found.level}
    serial = say("report.intervals.serial") if summary.note("serial-rows") else ""
    caption = joined(say("report.intervals.eigenvalues", **values), *map(restate, found.remarks), serial)
    yield CaptionedTable(
        caption, head("component", "eigenvalue", "interval", "within", "axis"), rows, worded=(4,)
    )
    (shown, part), variables = shown_variables(summary, summary.unrotated), summary.fit.names
    for block in in_blocks(names, _INTERVALS_SIDE_BY_SIDE):
        rows = [
            [name(variables[k]), *map(_interval, *(ends[k, block] for ends in found.loadings))] for k in shown
        ]
        caption = joined(say("report.intervals.loadings", **values), part, serial)
        yield CaptionedTable(caption, [*head("variable"), *(names[j] for j in block)], rows)


def _interval(lower: float, upper: float) -> str:
    if not math.isfinite(lower):
        return ""
    digits = 2 if upper - lower >= 0.02 else 4
    return say("report.interval", lower=fixed(lower, digits), upper=fixed(upper, digits))
