"""Columns that identify the rows rather than measure them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.layout.summaries import LETTER, summary_kind

ROWS_JUDGED = 2000
LEADING = 20
"""How many of the first columns may be identifiers."""
UNNAMED = "row"
"""The name given to a leading column that has none."""

_WORDS = r"id|ids|uid|identifier|code|no|nr|index|idx|zip|zipcode|postcode|fips"
_THINGS = r"student|roll|serial|case|record|row|line|sample|subject|patient|customer|employee|order|item|user"
_ID_NAME = re.compile(
    # In capitals, NO is a gas; an index with anything before it is a measurement.
    rf"^(?!NO$)(?i:{_WORDS}|#|n°|nº|obs|key|serial|rownames?|unnamed: ?\d+"
    rf"|(?:{_THINGS})[ _.-]?(?:{_WORDS}|number|num|#))\.?$"
    r"|^(?i:date|timestamp|日付|年月日?|組|クラス|学級|番)$"
    r"|(?i:[ _.-](?:id|code)|(?<![a-z])no\.)$|[ _.-][Nn]o$|(?<=[a-z])(?:ID|Id|No|Code)$|^(?i:id|code)[ _.-]"
    r"|(?<=[^\x00-\x7f])(?:ID|Id|id|No|NO|CD)$|(?:番号|コード|連番|通番|項番|識別子|[学生]番)(?:\(.*\))?$"
)
_LETTER = re.compile(LETTER)
_CODE = re.compile(r"[A-Za-z]{0,4}[-_ ]?\d[\d_.-]*[A-Za-z]?|[0-9a-fA-F-]{16,}")


def is_id_name(name: str) -> bool:
    """Whether ``name`` is one such as ID, No., student_id, 出席番号 or 地域コード."""
    return bool(_ID_NAME.search(unicodedata.normalize("NFKC", name[:200]).strip()))


def are_whole(values: NDArray[Any]) -> bool:
    return bool(np.isfinite(values).all() and (values == np.round(values)).all())


def is_counter(values: NDArray[Any]) -> bool:
    """Whether ``values`` go up in steps of one, for longer than measurements would by chance."""
    if len(values) < 4 or not are_whole(values) or (np.diff(values) != 1).any():
        return False
    return bool(values[0] in (0, 1) or len(values) >= 8)


def is_axis(values: NDArray[Any], fewest: int = 8) -> bool:
    """Whether ``values`` rise or fall in nearly even steps, as sorted measurements do not."""
    if len(values) < fewest or not np.isfinite(values).all():
        return False
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        ratios = steps / np.median(steps)
    return bool((ratios > 0).mean() > 0.98 and (abs(ratios - 1) < 0.2).mean() >= 0.8)


def find_identifiers(
    names: Sequence[str],
    numeric: Sequence[bool],
    sample: Callable[[int], tuple[list[str], NDArray[np.float64]]],
    *,
    unnamed_first: bool = False,
) -> tuple[int | None, tuple[int, ...]]:
    """The column that best names the rows, and the leading columns of numbers that are no variables.

    ``sample`` gives a column's first cells as text, and the numbers among them.
    """
    set_aside: list[int] = []
    ranks: dict[int, int] = {}
    summaries: set[int] = set()
    n_numeric = sum(numeric)
    for column, name in enumerate(names[:LEADING]):
        texts, values = sample(column)
        is_index = unnamed_first and column == 0
        if numeric[column]:
            n_others = n_numeric - len(set_aside) - 1
            if not (
                is_index
                or _opens_pupil_number(names[column : column + 3])
                or _is_code(name, texts, values, n_others)
            ):
                break
            set_aside.append(column)
        # A row that an earlier column calls 平均 or Total needs no name in this one.
        n_rows = len(texts) - sum(not texts[row] for row in summaries)
        share = len(set(texts) - {""}) / max(1, n_rows)
        heads_row = _LETTER.search if numeric[column] else summary_kind
        summaries.update(row for row, text in enumerate(texts) if heads_row(text))
        is_code = numeric[column] or is_id_name(name) or all(_CODE.fullmatch(text) for text in texts[:50])
        if share > 2 / 3 or is_index:
            ranks[column] = 2 * (share < 1) + is_code
    return min(ranks, key=ranks.__getitem__, default=None), tuple(set_aside)


def _opens_pupil_number(names: Sequence[str]) -> bool:
    """The school year is no measurement where it stands before the class, as in 年, 組, 番号."""
    return len(names) > 2 and names[0] in ("年", "学年") and names[1] in ("組", "クラス")


def _is_code(name: str, texts: Sequence[str], values: NDArray[np.float64], n_others: int) -> bool:
    if not n_others or not are_whole(values):
        return False
    if is_id_name(name):  # it may repeat, as numbers do that start again in each class
        return True
    if any(re.fullmatch(r"0\d+", text) for text in texts):
        # Long codes differ as text where their values, rounded to 53 bits, do not.
        filled = [text for text in texts if text]
        return len(set(filled)) == len(filled)
    # The x of a small textbook table often is 1, 2, 3, 4, 5.
    return is_counter(values) and (n_others > 1 or len(values) >= 10)


def distinct(names: Sequence[str]) -> list[str]:
    """``names`` with ``_2``, ``_3``, … after the repeats, and ``x`` with its position for a blank."""
    taken, next_number, result = set(names), dict[str, int](), []
    for position, given in enumerate(names, 1):
        name = base = given or f"x{position}"
        if base in next_number or (not given and base in taken):
            while name in taken:
                next_number[base] = next_number.get(base, 1) + 1
                name = f"{base}_{next_number[base]}"
        next_number.setdefault(base, 1)
        taken.add(name)
        result.append(name)
    return result
