"""The columns' names, from the header rows."""

from collections import Counter

import numpy as np

from eigenlens._read.layout.headings import FLAG_WORD, CellKind, Headings, cell_kind, is_flag_row
from eigenlens._read.layout.identifiers import are_whole
from eigenlens._read.layout.sample import Sample
from eigenlens._read.text.number_parsing import BLANK


def column_names(sample: Sample, headings: Headings, body: slice, where: str) -> list[str]:
    """A name or ``""`` for every cell of a row."""
    if headings.names is None:
        return [""] * sample.width
    if sample.rows.open_quote[headings.names]:
        raise sample.rows.misfit(headings.names, sample.width, where)
    names = _aligned(sample, headings.names, body, where)
    used = (sample.kinds[body] != BLANK).any(axis=0)
    others = {row: _padded(sample.rows.row(row), sample.width) for row in headings.others}
    flags = [others.pop(row) for row in list(others) if is_flag_row(sample, row)]
    for row, cells in others.items():
        if row > headings.names:
            names = _under_groups(names, cells)
    above = [row for row in others if row < headings.names]
    nearest_first = [others[row] for row in (*reversed(above), *list(others)[len(above) :])]
    for column in np.flatnonzero(used).tolist():
        if not names[column]:
            offered = [cells[column] for cells in nearest_first if cells[column]]
            names[column] = max(offered, key=cell_kind, default="")
    for cells in flags:
        names = _with_flags(names, cells)
    if above:
        names = _with_groups(names, others[above[-1]])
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


def _under_groups(upper: list[str], lower: list[str]) -> list[str]:
    """The lowest name of each column, if ``upper`` has cells that span several names of ``lower``."""
    groups, spanned = list(upper), set()
    for k in range(1, len(upper)):
        groups[k] = upper[k] or groups[k - 1]
        if groups[k] and groups[k] == groups[k - 1] and "" != lower[k] != lower[k - 1] != "":
            spanned |= {k - 1, k}
    kinds = {k: cell_kind(cell) for k, cell in enumerate(lower) if cell} if spanned else {}
    if 2 * sum(kinds[k] == CellKind.UNIT for k in spanned) >= len(spanned):
        return upper
    names = list(upper)
    for k, kind in kinds.items():
        if k in spanned:
            names[k] = f"{groups[k]} {lower[k]}" if kind == CellKind.YEAR else lower[k]
        elif kind == CellKind.NAME:
            names[k] = lower[k]
    return _with_groups(names, upper)


def _with_flags(names: list[str], flags: list[str]) -> list[str]:
    """Each flag column, named after its measurement."""
    result, measurement = [], ""
    for name, cell in zip(names, flags, strict=True):
        measurement = name or measurement
        result.append(f"{measurement} {cell}".strip() if FLAG_WORD.fullmatch(cell) else name)
    return result


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """Repeated names, told apart by the merged cells above them."""
    repeats, group, result = Counter(names), "", []
    for name, cell in zip(names, groups, strict=True):
        group = cell or group
        result.append(f"{group} {name}" if name and repeats[name] > 1 and group not in ("", name) else name)
    return result if len(set(result)) > len(repeats) else names
