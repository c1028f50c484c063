"""Units of measure, in a row under the names or typed beside every number of a column."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.text.cell_rows import CellRows, Mask
from eigenlens._read.text.number_parsing import symbols_of

# No single capitals and no dates: 3A is a class and 2020年 a label.
_MEASURE = (
    r"[kcmµμn]?m[23²³]?|[kmµμ]?g|m?s|m?l|[md]L|[kMG]?Hz|[hkM]?Pa|kWh?|kJ|m?mol|k?cal|[kMG]B|°[CF]?|[℃‰㎡㎞㎏㎝]"
    r"|[A-Za-zµμ%]{1,4}/[A-Za-z][A-Za-z0-9²³^]{0,3}"
    r"|(?i:ha|min|sec|hrs?|yrs?|pp[mb]|pts?|pcs|lbs?|oz|ft|in|mph|rpm|bpm|psi|bar|mmhg|deg ?[cf]?|yen|percent"
    r"|inch(?:es)?|people|(?:point|year|day|hour|minute|second|person|unit|met(?:er|re)|pound|dollar|euro"
    r"|degree|gram)s)|[百千万億兆]*(?:[点人個件歳才台戸本枚秒度倍名]|世帯|時間|トン|ドル)|[百千万億兆]+円|ｋ?[ｍｇ]|ｃｍ"
)
UNIT = re.compile(
    rf"{_MEASURE}|[(（\[【<〔].*[)）\]】>〕]|[%％$€£¥￥円年月日分回KVAWJLNth-]|1/\w{{1,3}}"
    r"|(?i:usd|eur|jpy|gbp|pct|thousands?|millions?|float\d*|int\d*|double|numeric|continuous)"
)
"""A cell of a row of units."""

_WITH_UNIT = rf"^[-−▲<]?\d[\d.,]*\s?(?:{_MEASURE})$"
_ROWS_JUDGED = 200


def find_units(rows: CellRows) -> dict[int, str]:
    """By position, the unit that most cells of a column end with."""
    rows = rows[rows.counts > 1][:_ROWS_JUDGED]
    if not len(rows):
        return {}
    width = int(np.bincount(rows.counts).argmax())
    rows = rows[rows.counts == width]
    cells = rows.columns(range(width))
    if not cells.str.contains(r"^[-−▲<]?[0-9].*[^0-9]$").any():
        return {}  # spares compiling the long pattern
    has_unit, has_digit = (
        cells.str.contains(pattern).to_numpy().reshape(-1, width).sum(axis=0)
        for pattern in (_WITH_UNIT, r"\d")
    )
    units = {}
    for position in np.flatnonzero((has_unit > (len(rows) > 2)) & (2 * has_unit > has_digit)).tolist():
        column = cells.gather_every(width, position)
        found = column.filter(column.str.contains(_WITH_UNIT)).str.replace(r"^\D?[\d.,]*\s?", "")
        units[position] = found.mode().sort()[0]
    # On its own, a first column of 10 mg, 20 mg, … names the rows.
    return {} if list(units) == [0] else units


def stated_units(cells: Sequence[str]) -> dict[int, str]:
    """By position, the units of measure in a header row, without their brackets."""
    bare = (cell[:40].strip("()（）[]") for cell in cells)
    return {k: cell for k, cell in enumerate(bare) if cell and re.fullmatch(_MEASURE, cell)}


def find_symbols(cells: pl.Series, is_number: Mask) -> dict[int, str]:
    """By column of ``is_number``, the commonest currency or percent sign of the numbers among ``cells``."""
    if (symbols := symbols_of(cells)) is None:
        return {}
    symbols = np.where(is_number, symbols.reshape(is_number.shape), "")
    return {
        column: Counter(filter(None, symbols[:, column])).most_common(1)[0][0]
        for column in np.flatnonzero((symbols != "").any(axis=0)).tolist()
    }


def in_other_unit(cells: pl.Series, values: Floats, units: NDArray[Any]) -> Mask:
    """Which numbers conflict with their column's unit: those with another symbol, and bare ones among
    percentages, since 0.15 beside 12% could be either. ``cells`` are in the order of ``values``.
    """
    symbols = symbols_of(cells)
    symbols = np.asarray("") if symbols is None else symbols.reshape(values.shape)
    conflicts = (symbols != units) & ((symbols != "") | (units == "%"))
    return np.asarray(conflicts & (values != 0) & ~np.isnan(values))


def has_unit(cell: str) -> bool:
    return bool(re.match(_WITH_UNIT, cell[:100]))


def without_units(rows: CellRows, units: Mapping[int, str]) -> CellRows:
    """Another unit than the column's own is left in its cell, which is then refused."""
    cells = rows.cells
    for unit in set(units.values()):
        positions = np.array([position for position in units if units[position] == unit])
        index = (rows.starts[:, None] + positions)[positions < rows.counts[:, None]]
        typed = cells.gather(index)
        bare = typed.str.strip_suffix(unit).str.strip_chars_end()
        cells = cells.clone().scatter(index, bare.zip_with(bare.str.contains(r"^\D?\d[\d.,]*$"), typed))
    return replace(rows, cells=cells)
