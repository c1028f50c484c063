"""Rows, columns and values that would bend a PCA without being data. They are pointed out, never changed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.identifiers import are_whole, is_axis, is_id_name
from eigenlens._roles.missing_codes import missing_codes
from eigenlens._roles.total_rows import total_rows
from eigenlens._text import say
from eigenlens._text.notes import Note

_ORDERED = re.compile(r"(?i)rank|year|day|week|month|time|age\b|順位|年|月|日|週|時")
_SURELY_A_CODE = re.compile(r"(?i)id\b|code|番号|コード")
_RANK = re.compile(r"(?i)rank|順位")
_SERIAL = re.compile(r"(?i)serial|(?:\bs/?n|number)$")
_ROWS_OF_AN_AXIS = 200
_NAMES_LOOKED_AT = 2048


def screen(
    names: Sequence[str],
    numbers: Floats,
    labels: Sequence[str],
    other_texts: Sequence[NDArray[Any]],
    n_rows: int,
    mean: Floats,
    *,
    gaps_dropped: bool = False,
    leading: Literal["named", "unnamed"] | None = None,
) -> list[Note]:
    """The ``total-row``, ``missing-code`` and ``id-like-column`` warnings.

    ``numbers`` is a sample of the analysed columns; ``labels`` and ``other_texts`` describe the same rows.
    ``n_rows`` and ``mean`` are those of the whole fit, which lacks the rows with a gap if ``gaps_dropped``.
    ``leading`` is given if the first of these columns is the table's first column of numbers.
    """
    if len(numbers) < 3 or not numbers.size:
        return []
    notes = []
    with np.errstate(all="ignore"):
        is_total = total_rows(numbers, [labels, *other_texts], n_rows, mean)
        ordinary = numbers[~is_total] if is_total.any() else numbers
        identifiers = [names[column] for column in _identifiers(names, ordinary)]
        places_rows = (
            leading and names[0] not in identifiers and _places_rows(names[0], ordinary, leading == "named")
        )
    if gaps_dropped:
        is_total &= ~np.isnan(numbers).any(axis=1)
    if rows := tuple(dict.fromkeys(str(labels[row]) for row in np.flatnonzero(is_total).tolist())):
        key = "screening.total_row" if any(rows) else "screening.unlabelled_total"
        notes.append(Note("total-row", "warning", say(key, rows=rows), rows))
    notes += missing_codes(names, numbers)
    if identifiers:
        message = say("screening.id_like", columns=identifiers)
        notes.append(Note("id-like-column", "warning", message, tuple(identifiers)))
    if places_rows:
        notes.append(Note("id-like-column", "warning", say("screening.axis", column=names[0]), (names[0],)))
    return notes


def _identifiers(names: Sequence[str], numbers: Floats) -> Iterator[int]:
    if len(numbers) < 3:  # once the totals are gone
        return
    steps = np.diff(numbers[:12], axis=0)
    counting = (steps == 1).mean(axis=0) > 0.6
    is_vote = any(name.casefold() == "yes" for name in names[:_NAMES_LOOKED_AT])
    for column in np.flatnonzero(~(numbers[:12] % 1 > 0).any(axis=0)).tolist():
        name = names[column]
        named = is_id_name(name) and not (is_vote and name.casefold() == "no")
        if not (named or counting[column]):
            continue
        values = numbers[:, column][~np.isnan(numbers[:, column])]
        if len(values) < 3 or not are_whole(values):
            continue
        n_distinct = len(np.unique(values))
        is_code = named and (n_distinct == len(values) or (n_distinct > 2 and _SURELY_A_CODE.search(name)))
        if is_code or (_counts_rows(values) and not _ORDERED.search(name)):
            yield column


def _places_rows(name: str, numbers: Floats, is_named: bool) -> bool:
    """Whether the first column places the rows, as wavelengths, times or serial numbers do."""
    values = numbers[:_ROWS_OF_AN_AXIS, 0]
    steps = np.diff(values)
    if len(values) < (8 if numbers.shape[1] > 2 else 12) or numbers.shape[1] < 2:
        return False
    if max((steps > 0).sum(), (steps < 0).sum()) < 0.75 * len(steps) or _RANK.search(name):
        return False
    values = values[~np.isnan(values)]
    if is_axis(values):
        return not (are_whole(values) and values.min() >= 1800 and values.max() <= 2100)
    may_be_serial = not is_named or _SERIAL.search(name)
    return bool(may_be_serial and (steps > 0).mean() > 0.5 and np.median(values) >= 1e5 and are_whole(values))


def _counts_rows(values: Floats) -> bool:
    """Steps of one, but for the rows left out of the sample. Years are a variable like any other."""
    steps = np.diff(values)
    long_enough = len(values) >= (6 if values[0] in (0, 1) else 10)
    return bool(
        long_enough and (steps > 0).all() and (steps == 1).mean() > 0.8 and not 1800 <= values[0] <= 2100
    )
