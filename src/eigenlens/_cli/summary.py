"""The analysis for a person at a terminal: the variance, the loadings, and how to read them."""

from collections.abc import Iterator, Sequence

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from eigenlens._analysis import Analysis
from eigenlens._cli.advice import STRONG, advice
from eigenlens._cli.layout import INDENT, aligned, shortened, wrap
from eigenlens._cli.terminal import as_shown
from eigenlens._engine.rows import Floats
from eigenlens._text import say

_WIDEST = 100
_LONGEST_BAR = 40
_LOADING_WIDTH = len("  -0.123*")
_MOST_VARIABLES = 40
# How many components are shown: more when the user chose the count than when all were kept.
_MOST_CHOSEN, _MOST_IN_VARIANCE, _MOST_IN_LOADINGS = 20, 12, 6


def summary(result: Analysis, rotation: None, width: int, opening: str = "") -> Iterator[Text]:
    prose = min(width, _WIDEST)
    chosen = bool({"n_components", "variance"} & set(result._arguments))
    if opening:
        yield from _paragraph(opening, prose)
        yield Text()
    yield from _paragraph(result._headline("model.analysis"), prose, "bold")
    yield from _heading(say("cli.summary.variance"), prose)
    yield from _variance(result, _MOST_CHOSEN if chosen else _MOST_IN_VARIANCE, prose)
    yield from _heading(say("model.loadings"), prose)
    yield from _loadings(result.variables, result._components, result._basis.loadings, chosen, width)
    yield from _heading(say("cli.summary.advice"), prose)
    for sentence in advice(result, chosen):
        for line in wrap(as_shown(f"- {sentence}"), prose - len(INDENT), "  "):
            yield Text(INDENT + line)


def _paragraph(text: str, width: int, style: str = "", indent: str = "") -> Iterator[Text]:
    return (Text(indent + line, style) for line in wrap(as_shown(text), width - len(indent)))


def _heading(text: str, width: int) -> Iterator[Text]:
    yield Text()
    yield from _paragraph(text, width, "bold")


def _remark(text: str, width: int) -> Iterator[Text]:
    return _paragraph(text, min(width, _WIDEST), "dim", INDENT)


def _variance(result: Analysis, most: int, width: int) -> Iterator[Text]:
    basis = result._basis
    values, shares = basis.values[:most], basis.shares[:most]
    rows = [["", *(say(f"model.{name}") for name in ("eigenvalue", "share", "cumulative_share"))]]
    rows += [
        [name, _eigenvalue(value), f"{share:.1%}", f"{total:.1%}"]
        for name, value, share, total in zip(
            result._components, values, shares, basis.cumulative_shares, strict=False
        )
    ]
    heading, *lines = aligned(rows)
    yield heading
    room = min(width - heading.cell_len - 3, _LONGEST_BAR)
    for line, share in zip(lines, shares, strict=True):
        length = round(room * share / shares[0])
        yield line.append("  " + as_shown("█") * length, "cyan") if length > 0 else line
    if rest := len(basis.values) - len(values):
        yield from _remark(say("cli.summary.more_components", n=rest, share=basis.shares[most:].sum()), width)


def _eigenvalue(value: float) -> str:
    return f"{value:,.4f}" if 0.001 <= value < 1e7 else f"{value:.4e}"


def _loadings(
    variables: Sequence[object], components: Sequence[str], loadings: Floats, chosen: bool, width: int
) -> Iterator[Text]:
    name_room = max(min(width // 3, 40), 8)
    fitting = max((width - len(INDENT) - min(_widest(variables), name_room)) // _LOADING_WIDTH, 1)
    count = min(len(components), _MOST_CHOSEN if chosen else min(max(fitting, 2), _MOST_IN_LOADINGS))
    shown = _most_telling(loadings[:, :count])
    name_room = max(width - len(INDENT) - min(count, fitting) * _LOADING_WIDTH, 8)
    names = [shortened(variables[k], min(name_room, 60)) for k in shown]
    for start in range(0, count, fitting):
        block = slice(start, min(start + fitting, count))
        if start:
            yield Text()
        rows: list[list[str | Text]] = [["", *(f"{name} " for name in components[block])]]
        rows += [[name, *map(_loading, loadings[k, block])] for name, k in zip(names, shown, strict=True)]
        for line in aligned(rows):
            line.rstrip()
            yield line
    yield from _remark(say("cli.summary.strong", limit=STRONG), width)
    if len(shown) < len(variables):
        yield from _remark(say("cli.summary.some_variables", n=len(shown), p=len(variables)), width)
    elif count < len(components):
        yield from _remark(say("cli.summary.some_components", n=count, k=len(components)), width)


def _widest(variables: Sequence[object]) -> int:
    return max(cell_len(shortened(name, _WIDEST)) for name in variables[:1000])


def _most_telling(loadings: Floats) -> list[int]:
    """All the variables if they are few, else the strongest of each component in turn."""
    p, count = loadings.shape
    if p <= _MOST_VARIABLES:
        return list(range(p))
    each = max(30 // count, 2)
    shown: list[int] = []
    for column in np.nan_to_num(loadings).T:
        strongest = [int(k) for k in np.argsort(-abs(column), kind="stable")[: len(shown) + each]]
        shown += sorted([k for k in strongest if k not in shown][:each], key=lambda k: -column[k])
    return shown


def _loading(value: float) -> Text:
    if np.isnan(value):
        return Text(" " * len("-0.123*"))
    number = f"{value:z6.3f}"
    if abs(value) < STRONG:
        return Text(number + " ")
    return Text(number + "*", "bold cyan" if value > 0 else "bold magenta")
