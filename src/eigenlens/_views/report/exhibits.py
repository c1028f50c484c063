"""What the report's figures and tables have in common."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from eigenlens._advice.kind import table_kind
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.phrases import joined
from eigenlens._views.pages.document import CaptionedTable, Figure, Shaded
from eigenlens._views.summary.interpretation import Interpretation
from eigenlens._views.summary.summary import Summary

MOST_LINES = 60
_LINES_PER_COMPONENT = 10


def figure(
    kind: str, subject: object, words: Mapping[str, object], *remarks: str, **options: object
) -> Figure:
    """``words`` fill its name and caption, and ``options`` go to the function of ``plot`` that draws it."""
    title, caption = (say(f"report.figures.{kind}.{part}", **words) for part in ("name", "caption"))
    module = "plot._curves" if kind == "curves" else "plot"
    return Figure(title, joined(caption, *remarks), f"{module}:{kind}", subject, options)


def plane_figures(
    kind: str, summary: Summary, words: Mapping[str, object], **options: object
) -> Iterator[Figure]:
    """The fewest in which each described component appears. A single one has PC2 beside it."""
    shown, k = summary.rotation or Components.of(summary.widest), len(summary.interpreted.names)
    second = say("report.scores.second") if k == 1 < len(shown.names) else ""
    for first in range(1, k + 1, 2) if len(shown.names) > 1 else ():
        pair = (first, first + 1) if first < max(k, 2) else (1, first)
        places = [j - 1 for j in pair]
        x, y = (shown.names[j] for j in places)
        plane = {"x": x, "y": y, "share": shown.shares[places].sum()}
        yield figure(kind, shown, {**words, **plane}, second, components=pair, **options)


def shown_variables(summary: Summary, read: Interpretation) -> tuple[list[int], str]:
    """Those that a table has room for, and a sentence if they are not all."""
    limit, p = max(MOST_LINES, _LINES_PER_COMPONENT * len(read.names)), summary.fit.shape.p
    shown = read.table_rows(limit, summary.named_variables).tolist()
    if table_kind(summary.fit) == "spectra":
        shown.sort()
    return shown, say("report.variables.part", shown=len(shown), p=p) if len(shown) < p else ""


def head(*keys: str) -> list[str]:
    return [say(f"report.head.{key}") for key in keys]


def first_lines(
    caption: str, headings: Sequence[str], rows: Iterable[Sequence[str | Shaded]], worded: Sequence[int] = ()
) -> CaptionedTable:
    """A table that is cut short if it is long, and says so."""
    lines = list(rows)
    cut = say("report.first_lines", shown=MOST_LINES, n=len(lines)) if len(lines) > MOST_LINES else ""
    return CaptionedTable(joined(caption, cut), headings, lines[:MOST_LINES], worded)


def in_blocks(names: Sequence[str], size: int) -> list[list[int]]:
    """The positions of ``names``, in runs of about equal length and of ``size`` at most."""
    return [block.tolist() for block in np.array_split(np.arange(len(names)), math.ceil(len(names) / size))]


def tinted(text: str, value: float, least: float, strong: float) -> str | Shaded:
    """A cell in the colour of the value's sign from the size ``least``, and darker from ``strong``."""
    sign = "positive" if value > 0 else "negative"
    return Shaded(text, f"{sign} strong" if abs(value) >= strong else sign) if abs(value) >= least else text
