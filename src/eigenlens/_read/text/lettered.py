"""Numbers with letters after them: Eurostat's status letters, and elsewhere typos or footnote marks."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from eigenlens._read.text.cell_rows import CellRows

EUROSTAT_CORNER = r"(?i)\\time"
_STATUS = r"^(-?[\d.,]+(?:[eE][-+]?\d+)?|:) +([a-z]{1,5}|[a-z]*[@|][A-Z])$"
_ROWS_JUDGED = 20

WITH_LETTERS = r"^[-+−]?\d[\d.,]* (?:[a-z]{1,3}|[A-Z])$"
"""Such a cell is a number with a fault, unless it is a date or a time."""
DATE_OR_TIME = r"(?i)\d ?(?:[ap]m|st|nd|rd|th|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*)$"
_MARKED = re.compile(r"[<>≤≥~≈]?\s?([-+−]?\d[\d.,]*)\s?(?:[A-Za-z]{0,12}|[*†‡#)\]]+|\(\w{1,3}\)|\[\w{1,3}\])")


def is_eurostat(rows: CellRows) -> bool:
    """Whether the corner cell is one like ``unit,geo\\TIME_PERIOD``."""
    first = rows[:_ROWS_JUDGED]
    return bool(first.columns(range(10)).str.contains(EUROSTAT_CORNER).any())


def status_letters(rows: CellRows) -> list[str]:
    return rows.cells.str.extract(_STATUS, 2).drop_nulls().unique().sort().to_list()


def without_status(rows: CellRows) -> CellRows:
    return replace(rows, cells=rows.cells.str.replace(_STATUS, "$1"))


def are_marked_numbers(cells: Sequence[str]) -> bool:
    """Whether a column of text holds measurements such as 12.5a or <0.1, rather than codes such as 3B."""
    filled = [cell for cell in cells if cell]
    matches = [_MARKED.fullmatch(cell[:40]) for cell in filled]
    numbers = [match[1] for match in matches if match]
    if 2 * len(numbers) <= len(filled) or pl.Series(filled).str.contains(DATE_OR_TIME).any():
        return False
    if any(number.count(".") > 1 or number.endswith(".") for number in numbers):
        return False  # dates and the numbers of chapters
    # A whole number with one capital is a class, a seat or a lot, unless others stand bare beside it.
    n_bare = sum(match[0] == match[1] for match in matches if match)
    is_code = all(match[0][-1].isupper() for match in matches if match)
    is_varied = len(set(numbers)) > 12 or any(len(number) > 2 for number in numbers)
    return n_bare > 1 or any("." in n or "," in n for n in numbers) or (is_varied and not is_code)
