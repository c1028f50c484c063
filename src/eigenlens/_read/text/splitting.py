"""Text into cells, and the separator under which it best makes a rectangle of numbers."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from eigenlens._read.read_options import SPACES
from eigenlens._read.text.cell_rows import CellRows
from eigenlens._read.text.lettered import EUROSTAT_CORNER
from eigenlens._read.text.number_parsing import NUMBER, WORD, classify

WIDE_SPACES = "  "
"""Two spaces or more, which leaves a name such as New York in one piece."""
_CANDIDATES = ("\t", ";", ",", "|", SPACES, WIDE_SPACES, "，", "、")
_BLANKS = " \t\u3000"
_QUOTED = r'"(?:[^"]|"")*"'
_UNCLOSED = r'"(?:[^"]|"")*\z'


def split(text: str, separator: str, first_line: int = 1, *, last: bool = True) -> tuple[CellRows, bool]:
    """The rows of ``text``, which ends with a line feed, and whether more text could close its last quote.

    Polars' own CSV reader would pad a short line and give no line numbers.
    """
    tokens = pl.Series([text]).str.extract_all(_token(separator, last=last))[0]
    ends = np.flatnonzero(tokens.str.ends_with("\n").to_numpy()) + 1
    starts = np.concatenate([[0], ends[:-1]])[: len(ends)]
    cells = (tokens if separator.isspace() else tokens.str.strip_suffix(separator)).str.strip_chars()
    lines, open_quote, unclosed = np.arange(len(ends)), np.zeros(len(ends), bool), False
    if '"' in text:
        lines = np.concatenate([[0], tokens.str.count_matches("\n", literal=True).cum_sum()])[starts]
        closed = cells.str.contains(f"^{_QUOTED}$")
        open_quote = np.logical_or.reduceat((cells.str.starts_with('"') & ~closed).to_numpy(), starts)
        unclosed = not last and cells.tail(1).str.contains(f"^{_UNCLOSED}")[0]
        inner = cells.str.slice(1).str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        cells = inner.str.strip_chars().zip_with(closed, cells)
    if '="' in text:
        cells = cells.str.replace(r'^="([^"]*)"$', "$1")  # how programs make Excel keep leading zeros
    return CellRows(cells, starts, ends - starts, lines.astype(np.int64) + first_line, open_quote), unclosed


def _token(separator: str, *, last: bool) -> str:
    """A cell with the separator or line feed that follows it."""
    rest = "" if last else f"|{_UNCLOSED}"
    if separator in (SPACES, WIDE_SPACES):
        blank, word = f"[{_BLANKS}]", f"[^{_BLANKS}\n]+"
        plain = word if separator == SPACES else f"{word}(?:[ \u3000]{word})*"
        end = f"(?:{blank}*\n|{blank}+)"
        return f"{blank}*(?:\n|{_QUOTED}{end}{rest}|{plain}{end})"
    mark = f"\\x{{{ord(separator):x}}}"
    return f" *(?:{_QUOTED} *[{mark}\n]{rest})|[^{mark}\n]*[{mark}\n]"


def declared_separator(text: str) -> str | None:
    """The separator that a first line such as ``sep=;`` declares to Excel."""
    match = re.match(r'(?i)"?sep=([^\w\n"])"?\1* *\n', text)
    return match[1] if match else None


class _Merit(NamedTuple):
    score: float
    regular: float
    """The share of the rows with numbers that have the usual length."""
    is_weak: bool = False
    """Whether those rows have no header, and no more numbers than words."""


def choose_separator(text: str) -> str:
    if re.search(EUROSTAT_CORNER + r"\w* *\t", text[:1000]):
        return "\t"  # the spaces before its status letters part nothing
    present = [mark for mark in _CANDIDATES if mark in text or (mark == SPACES and _has_blanks(text))]
    if present == [","]:
        return ","
    merits = {mark: _merit(split(text, mark)[0].filled()) for mark in present}
    if (tabs := merits.get("\t")) and tabs.score:
        # Spaces would also cut "Run 1" in two; they are better only where tabs were used to align.
        merits = {m: merit for m, merit in merits.items() if m[0] != " " or merit.regular > tabs.regular}
    best = max(merits, key=lambda mark: merits[mark].score, default=",")
    if not (merits and merits[best].score):
        return _separator_of_words(text) or ","
    if best.isspace() and merits[best].is_weak:
        # Spaces also find a number in "dose 10", in a table that has none.
        words = _separator_of_words(text)
        return words if words in merits and not merits[words].score else best
    return best


def _separator_of_words(text: str) -> str | None:
    """The separator under which most lines have one number of cells; spaces only if no other will do."""
    for marks in ("\t;,|", [SPACES]):
        counts = {mark: split(text, mark)[0].filled().counts for mark in marks}
        alike = {mark: np.bincount(counts[mark], minlength=3)[2:].max() for mark in marks}
        best = max(marks, key=alike.__getitem__)
        if 2 * alike[best] > len(counts[best]):
            return best
    return None


def _has_blanks(text: str) -> bool:
    return any(blank in text for blank in _BLANKS)


def _merit(rows: CellRows) -> _Merit:
    """How many digits end up in numbers, in rows of one length.

    Digits are counted rather than cells, or cutting ``1,5;2,5`` at its commas would do as well.
    """
    kinds = classify(rows.cells)[0]
    digits = rows.total(rows.cells.str.count_matches(r"\d").to_numpy() * (kinds == NUMBER))
    by_width = np.bincount(rows.counts, weights=digits, minlength=2)
    width = int(by_width.argmax())
    if width < 2:
        return _Merit(0, 0)
    usual = (rows.counts == width) & (digits > 0)
    regular = usual.sum() / (digits > 0).sum()
    uncut = rows.total(rows.cells.str.contains(r"\d[,;\t|]|[,;\t|]-?\d").to_numpy() & (kinds == WORD)) > 0
    above = rows.counts[: np.argmax(usual)]
    headed = 1.0 if width in above else 0.75 if width - 1 in above and width > 2 else 0.5
    is_weak = headed == 0.5 and 2 * rows.total(kinds == NUMBER)[usual].mean() <= width
    return _Merit(by_width[width] * headed * (0.1 if uncut[usual].mean() > 0.5 else 1), regular, is_weak)
