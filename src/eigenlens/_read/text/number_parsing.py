"""Numbers as people write them, and the marks that stand for a missing one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.text.cell_rows import Mask

BLANK, MARK, NUMBER, WORD = range(4)
_MOST_COLUMNS, _CELLS_JUDGED = 500, 200

# In lower case, and after _PLAIN has been applied.
_MARKS = (
    "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null", "(null)", "none", "nil", "\\n", "missing",
    "-", "--", "---", "ー", ".", "..", "...", "…", "……", "‥", "・・・", "･･･", "*", "**", "***", "x", "?",
    ":", "欠損", "欠損値", "欠測", "#n/a", "#na", "#n/a n/a", "#div/0!", "#value!", "#ref!", "#name?",
    "#num!", "#null!", "#spill!", "#calc!", "#error!", "#nv", "#wert!", "#valeur!", "#zahl!",
    "#getting_data", "#busy!", "#blocked!", "#connect!", "#field!", "#unknown!", "#python!", "#スピル!",
)  # fmt: skip
# An explicit table, because Unicode's own folding (NFKC) turns 10² into 102.
_PLAIN = (
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
    | dict.fromkeys("−‐‑‒–—―▲△", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
    | {"’": "'", "￥": "¥", "￡": "£", "∞": "inf"}
)
# The yen sign of CP932 is decoded as a backslash.
_CURRENCY = r"(?:[A-Z]{0,2}\$|[\p{Sc}\\]|USD|EUR|JPY|GBP|CHF)"
_SYMBOLS = {"\\": "¥", "円": "¥", "JPY": "¥", "USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_SIGNS_AND_SYMBOLS = (
    (rf"^(?:'?(?:\+ *)?{_CURRENCY} *|\+ +|')", ""),
    (rf"^-(?: *{_CURRENCY} *| +)", "-"),
    (rf" *(?:{_CURRENCY}|[%円])$", ""),
    (r"^([0-9][0-9., ]*)-$", "-$1"),
)
BELOW_LIMIT = r"^[<＜≤≦]=?\s*([\d.,．]*\d(?:[eE][-+]?\d+)?)$|^([\d.,．]*\d)\s*未満$"
READS_EITHER_WAY = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
PADDED, SHORT_WHOLE = r"\.[0-9]{2}0$", r"^-?[1-9][0-9]{1,2}$"
_SHORT_FRACTION = re.compile(r"-?\d{1,15}(?:[.,](?:5|25|75)?0*)?")  # a float holds these exactly
JAPANESE = "[\u3040-\u30ff\u4e00-\u9fff]"
_IN_BRACKETS = rf"^(?:{_CURRENCY} *)?\((.*)\)$"


@dataclass(frozen=True)
class Style:
    """How one file writes its numbers."""

    decimal: str | None = "."
    """``None`` when the file has not shown which mark it uses: then no cell may read either way."""
    na_values: tuple[str, ...] = ()
    below_limit: float | None = None
    """The fraction of its limit that a cell such as <0.02 counts as. Without it, that cell is refused."""
    is_decimal_given: bool = False

    def parse(self, cells: pl.Series) -> tuple[Floats, Mask]:
        """The values, NaN for a gap, and which cells are neither a number nor a gap."""
        values, rest = _plain_numbers(cells, self.decimal)
        refused = np.zeros(len(cells), bool)
        if rest.any():
            odd = cells.filter(rest)
            values[rest] = _written_numbers(_without_symbols(odd), self.decimal)
            rest = rest & np.isnan(values)
            refused[rest] = ~_is_mark(cells.filter(rest), self.na_values)
        values = self.without_codes(values)
        if self.below_limit is not None and refused.any():
            limits = _in_ascii(limits_of(cells.filter(refused)))
            values[refused] = self.below_limit * _written_numbers(limits, self.decimal)
            refused &= np.isnan(values)
        return values, refused

    def without_codes(self, values: NDArray[Any]) -> NDArray[Any]:
        """``values`` with NaN for the numbers among ``na_values``, compared in the values' own type."""
        if not self.na_values:
            return values
        marks = _without_symbols(pl.Series(self.na_values))
        codes = _written_numbers(marks, self.decimal or ".")
        for decimal in ".,":
            codes = np.where(np.isnan(codes), _written_numbers(marks, decimal), codes)
        with np.errstate(over="ignore"):
            codes = codes.astype(values.dtype) if values.dtype.kind == "f" else codes
        return np.where(np.isin(values, codes), np.nan, values)


def classify(cells: pl.Series, na_values: Sequence[str] = ()) -> tuple[NDArray[np.int8], Floats]:
    """Each cell's kind and likely value, before the decimal mark is known.

    A number in brackets counts as one, so that its column is refused rather than taken for text.
    """
    values, rest = _plain_numbers(cells, ".")
    kinds = np.where((cells == "").to_numpy(), BLANK, MARK).astype(np.int8)
    if rest.any():
        odd = cells.filter(rest)
        bare = _without_symbols(odd.str.replace(_IN_BRACKETS, "$1") if odd.str.ends_with(")").any() else odd)
        found = _written_numbers(bare, ".")
        values[rest] = np.where(np.isnan(found), _written_numbers(bare, ","), found)
        kinds[rest] = np.where(_is_mark(odd, na_values), MARK, WORD)
    kinds[~np.isnan(values)] = NUMBER
    return kinds, values


def classify_row(cells: Sequence[str]) -> tuple[NDArray[np.int8], Floats]:
    """The same for the first cells of one row, which are enough to judge it by."""
    return classify(pl.Series(cells[:_CELLS_JUDGED], dtype=pl.String))


def limits_of(cells: pl.Series) -> pl.Series:
    """The number in each cell such as <0.02, and ``""`` for any other cell."""
    return cells.str.extract(BELOW_LIMIT, 0).str.replace(BELOW_LIMIT, "$1$2").fill_null("")


def symbols_of(cells: pl.Series) -> NDArray[Any] | None:
    """Each cell's currency or percent sign, in one spelling, or ``""``. ``None`` if no cell has one."""
    if not cells.str.contains(r"[^0-9.,eE+-]").any():
        return None
    symbols = _in_ascii(cells).str.extract(f"({_CURRENCY}|[%円])")
    if symbols.null_count() == len(symbols):
        return None
    return symbols.replace(_SYMBOLS).fill_null("").to_numpy()


def choose_decimal(cells: pl.Series, width: int, separator: str | None, *, japanese: bool) -> str | None:
    """The decimal mark that the number cells, ``width`` to a row, give evidence for."""
    bare = _without_symbols(cells)
    point, comma = (bare.str.contains(_numeral(decimal)) for decimal in ".,")
    for_point, for_comma = int((point & ~comma).sum()), int((comma & ~point).sum())
    either_way = bare.str.contains(READS_EITHER_WAY)
    # One mistyped cell must not change what many others mean.
    enough = 1 if either_way.sum() <= 3 else max(2, either_way.sum() / 20)
    if for_comma > for_point and for_comma >= enough:
        return ","
    if separator == ";":
        return "." if for_point >= enough else None
    if for_point or japanese or separator is None:
        return "."
    if separator != "," and (either_way & bare.str.contains(",", literal=True)).any():
        return None
    # A column with both 1.250 and 980 may use the point for thousands.
    padded, whole = (
        bare.str.contains(pattern).to_numpy().reshape(-1, width).any(axis=0)
        for pattern in (PADDED, SHORT_WHOLE)
    )
    return None if (padded & whole).any() else "."


def shows_a_point(cells: pl.Series) -> bool:
    """Whether some cell can be read only with the point as its decimal mark."""
    bare = _without_symbols(cells)
    return bool((bare.str.contains(_numeral(".")) & ~bare.str.contains(_numeral(","))).any())


def loses_digits(cells: Sequence[str]) -> bool:
    """Whether these numbers differ, and are written with so many digits that a float must round them."""
    digits = (
        re.sub(r"[eE].*|\D", "", cell).strip("0") for cell in cells if not _SHORT_FRACTION.fullmatch(cell)
    )
    return len({cell for cell in cells if re.search(r"\d", cell)}) > 1 and any(
        len(text) > 11 for text in digits
    )


def overlong_columns(values: Floats, cells_of: Callable[[int], Sequence[str]]) -> tuple[int, ...]:
    """The columns of ``values`` that lose digits, if they lie so far from 0 that this could matter."""
    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        is_far = 1e4 * (high - low) < abs(high)
    return tuple(k for k in np.flatnonzero(is_far)[:_MOST_COLUMNS].tolist() if loses_digits(cells_of(k)))


def _plain_numbers(cells: pl.Series, decimal: str | None) -> tuple[Floats, Mask]:
    """The values that need no tidying, and which other cells are not empty."""
    if decimal != ".":
        cells = cells.str.replace(".", "_", literal=True)
    if decimal == ",":
        cells = cells.str.replace(",", ".", literal=True)
    values = cells.cast(pl.Float64, strict=False)
    return values.to_numpy(writable=True), (values.is_null() & (cells != "")).to_numpy()


def _in_ascii(cells: pl.Series) -> pl.Series:
    if (cells.str.len_bytes() == cells.str.len_chars()).all():
        return cells
    return cells.str.replace_many(_PLAIN).str.strip_chars()


def _without_symbols(cells: pl.Series) -> pl.Series:
    cells = _in_ascii(cells)
    if not cells.str.contains(r"[^0-9.,eE+-]|-$").any():
        return cells
    for pattern, replacement in _SIGNS_AND_SYMBOLS:
        if cells.str.contains(pattern).any():
            cells = cells.str.replace(pattern, replacement)
    return cells


def _is_mark(cells: pl.Series, na_values: Sequence[str]) -> Mask:
    marks = [*_MARKS, *_in_ascii(pl.Series(na_values, dtype=pl.String)).str.to_lowercase(), ""]
    return _in_ascii(cells).str.to_lowercase().is_in(marks).to_numpy()


def _numeral(decimal: str) -> str:
    groups = "|".join(f"(?:[{mark}][0-9]{{3}})+" for mark in ("," if decimal == "." else ".") + " '")
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""  # 12,34,567 in India
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}){lakhs})"
    return f"^[+-]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf))$"


def _written_numbers(bare: pl.Series, decimal: str | None) -> Floats:
    if decimal is None:
        point, comma = _written_numbers(bare, "."), _written_numbers(bare, ",")
        return np.where(np.isnan(point), comma, np.where(np.isnan(comma) | (point == comma), point, np.nan))
    plain = {" ": "", "'": "", ".": "", ",": ""} | {decimal: "."}
    values = bare.str.replace_many(plain).cast(pl.Float64, strict=False).to_numpy()
    return np.where(bare.str.contains(_numeral(decimal)).to_numpy(), values, np.nan)
