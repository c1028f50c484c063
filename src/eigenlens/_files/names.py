"""The columns' names, from the header rows."""

from collections import Counter

import numpy as np

from eigenlens._files.headings import Headings
from eigenlens._files.identifiers import are_whole
from eigenlens._files.numerals import BLANK
from eigenlens._files.sample import Sample


def column_names(sample: Sample, headings: Headings, body: slice, where: str) -> list[str]:
    """A name or ``""`` for every cell of a row."""
    if headings.names is None:
        return [""] * sample.width
    if sample.rows.open_quote[headings.names]:
        raise sample.rows.misfit(headings.names, sample.width, where)
    names = _aligned(sample, headings.names, body, where)
    used = (sample.kinds[body] != BLANK).any(axis=0)
    for row in headings.others:
        cells = _padded(sample.rows.row(row), sample.width)
        names = [
            name or (cell if is_used else "") for name, cell, is_used in zip(names, cells, used, strict=True)
        ]
    if above := [row for row in headings.others if row < headings.names]:
        names = _with_groups(names, _padded(sample.rows.row(above[-1]), sample.width))
    return [" ".join(name.split("\n")) for name in names]


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def _aligned(sample: Sample, row: int, body: slice, where: str) -> list[str]:
    """The header's cells, one above each column."""
    cells, width = sample.rows.row(row), sample.width
    if cells[0] == "#" and len(cells) == width + 1:
        cells = cells[1:]
    cells[0] = cells[0].removeprefix("# ")
    counts = sample.rows.counts[body]
    if len(cells) == width or (len(cells) not in counts and not any(cells[width:]) and len(cells) > width):
        return cells[:width]
    if len(cells) < width and len(cells) not in counts:
        if (sample.kinds[body, len(cells) :] == BLANK).all():
            return _padded(cells, width)
        labels, numbers = sample.rows[body].columns([0]), sample.values[body, 0]
        if len(cells) == width - 1 and labels.is_unique().all() and are_whole(numbers[~np.isnan(numbers)]):
            return ["", *cells]  # R writes no name above its row names
    odd = int(np.argmax(counts != len(cells)))
    raise sample.rows[body].misfit(odd, len(cells), where)


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """Repeated names, told apart by the merged cells above them."""
    repeats, group, result = Counter(names), "", []
    for name, cell in zip(names, groups, strict=True):
        group = cell or group
        result.append(f"{group} {name}" if name and repeats[name] > 1 and group not in ("", name) else name)
    return result if len(set(result)) > len(repeats) else names
