"""The eigenvalues, the rules for how many to keep, and their uncertainty."""

import math
from collections.abc import Iterator

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import brief, fixed, format_for, percent
from eigenlens._text.phrases import joined
from eigenlens._views.pages.document import CaptionedTable, Element, name
from eigenlens._views.report.exhibits import MOST_LINES, figure, head, in_blocks, shown_variables
from eigenlens._views.summary.retention import decimals_for
from eigenlens._views.summary.summary import Summary

_NARROW = 0.02
_EIGENVALUES = 10
_INTERVALS_SIDE_BY_SIDE = 6


def about_variance(summary: Summary) -> Iterator[Element]:
    solution, choice = summary.kept.solution, summary.choice
    is_noise = summary.count.settled_by == "default"
    yield figure("scree", summary.kept, {}, say("report.variance.none_kept") if is_noise else "")
    spectrum = np.concatenate([solution.basis.values, solution.left_out])
    values = spectrum[: int(np.clip(summary.count.k + 2, _EIGENVALUES, MOST_LINES))]
    total = solution.basis.centring.total_variance
    shares = values / total
    written = format_for(values, 3)
    columns = {
        "component": [f"PC{j + 1}" for j in range(len(values))],
        "eigenvalue": list(map(written, values)),
        "share": [percent(share, decimals_for(shares)) for share in shares],
        "cumulative": [percent(share, decimals_for(shares)) for share in shares.cumsum()],
    }
    if choice:
        columns["chance"] = [*map(written, choice.line), *[""] * len(values)]
        if len(choice.nest_line):
            columns["nest_line"] = [*map(written, choice.nest_line), *[""] * len(values)]
    caption = joined(
        say("report.variance.caption", total=brief(total, 4)),
        say("report.variance.chance") if choice else "",
        say("report.variance.nest_line") if "nest_line" in columns else "",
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


def about_intervals(summary: Summary) -> Iterator[Element]:
    """Where there are none, the findings say why."""
    if isinstance(found := summary.stability, InputError):
        return
    basis, names = summary.described.basis, summary.described.components
    written = format_for(basis.values, 3)
    rows = [
        [
            names[j],
            written(basis.values[j]),
            say("report.interval", lower=written(lower), upper=written(upper) or "∞"),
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
    lower, upper = (ends[shown] for ends in found.loadings)
    for block in in_blocks(names, _INTERVALS_SIDE_BY_SIDE):
        columns = [_intervals(lower[:, j], upper[:, j]) for j in block]
        cells = list(zip((name(variables[k]) for k in shown), *columns, strict=True))
        caption = joined(say("report.intervals.loadings", **values), part, serial)
        yield CaptionedTable(caption, [*head("variable"), *(names[j] for j in block)], cells)


def _intervals(lower: Floats, upper: Floats) -> list[str]:
    """One column. Where most are too narrow for two decimals, all get four."""
    decimals = 4 if (upper - lower < _NARROW).mean() > 0.5 else 2
    return [
        say("report.interval", lower=fixed(low, decimals), upper=fixed(high, decimals))
        if math.isfinite(low)
        else ""
        for low, high in zip(lower, upper, strict=True)
    ]
