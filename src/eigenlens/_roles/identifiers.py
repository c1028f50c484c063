"""Columns that name the rows, or say when, where or which, and so measure nothing."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import countOf

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.identifiers import are_whole, is_axis, is_id_name
from eigenlens._roles.draft import LEADING, Draft
from eigenlens._roles.summed_rows import rows_with

_CODE = re.compile(r"[A-Za-z]{0,4}[-_ ]?\d[\d_.-]*[A-Za-z]?|[0-9a-fA-F-]{16,}")
_DURATION = re.compile(
    r"(?:\d+ days?,? )?\d+:\d\d(?::\d\d)?(?:\.\d+)?|\d+ ?h ?\d+ ?m.*|\d+ ?m(?:in)? ?\d+ ?s.*"
)
_DOSE = re.compile(r"[\d.]+ ?[^\W\d]{2,4}")
_SURELY_A_CODE = re.compile(r"(?i)id\b|code|zip|fips|番号|コード")
_SERIAL = re.compile(r"(?i)serial|\bs/?n$")
_CELLS_JUDGED, _ROWS_OF_AN_AXIS, _FIRST_STEPS = 50, 200, 12
_MOST_CLASSES, _FEW_CLASSES, _SHORTEST_RUN = 30, 6, 4
_SPANS_OF_DATES = (1500, 2100), (2e4, 6e4), (5e8, 4e9), (5e11, 4e12), (1.5e11, 2.2e11), (1.5e13, 2.2e13)
_COMPANIONS = {"lon": ("latitude", 1), "short_calendar": ("short_calendar", 2), "paradata": ("paradata", 3)}
"""Kinds of names that tell only if the table has so many of a kind: on its own, "long" may be a length."""


def leading_codes(table: Draft) -> list[int]:
    """The counters and codes that stand before the first measurement."""
    return [k for k, is_code in _leading(table) if is_code and table.schema.types[k] is not None]


def _leading(table: Draft) -> Iterator[tuple[int, bool]]:
    """The columns before the first measurement, each with whether it is text or a code."""
    schema, n_others = table.schema, len(table.unexplained) - 1
    for k in range(min(LEADING, schema.n_own)):
        if schema.types[k] is None or k in schema.index:
            yield k, True
        elif _is_code(table, k, n_others):
            n_others -= 1
            yield k, True
        elif k in table.named.roles or _describes(table, k):
            yield k, False
        else:
            break
    yield from ((k, True) for k in schema.index if k > 0)


def _is_code(table: Draft, column: int, n_others: int) -> bool:
    names, kind, as_is = table.schema.names, table.kinds.get(column), table.options.as_is
    if any(value % 1 > 0 for value in table.sample.values(column)[1:2].tolist()) and not table.words:
        return False  # which is all that most tables need
    values = table.values(column)
    if n_others < 1 or not len(values) or not are_whole(values) or _is_vote(table, column):
        return False
    if kind == "id":  # it may repeat, as numbers do that start again in each class
        return True
    is_grade = names[column] in ("年", "学年") and {"組", "クラス"} & {*names[column + 1 : column + 2]}
    if is_id_name(names[column]) or is_grade:
        return as_is or _are_distinct(values)
    texts = [text for text in table.sample.texts(column) if text] if column in table.sample.typed else []
    if any(re.fullmatch(r"0\d+", text) for text in texts[:500]):
        # Long codes differ as text where their values, rounded to 53 bits, do not.
        return len(set(texts)) == len(texts)
    if kind is None and _are_codes_before_names(table, column, values):
        return True
    if kind == "rank":
        return bool(n_others > 1 and values[0] == 1 and len(values) > 3 and (np.diff(values) >= 0).all())
    # The x of a small textbook table often is 1, 2, 3, 4, 5.
    is_telling = (n_others > 1 or len(values) >= 10) if as_is else (n_others > 1 and kind != "measure")
    return is_telling and _counts(values, 4, may_restart=column == 0 and kind is None)


def _are_codes_before_names(table: Draft, column: int, values: Floats) -> bool:
    """In any language, a table may open with a long code for each row, then its name, then the numbers."""
    after = column + 1
    if column > 1 or after not in table.sample.typed or table.schema.types[after] is not None:
        return False
    are_alike = len(values) >= 8 and values.min() >= 10_000 and np.ptp(np.floor(np.log10(values))) == 0
    return bool(
        are_alike and _are_distinct(values) and len(set(table.sample.texts(after))) > 0.9 * len(values)
    )


def _is_vote(table: Draft, column: int) -> bool:
    names = table.schema.names
    return names[column].casefold() == "no" and any(name.casefold() == "yes" for name in names[:200])


def _are_distinct(values: Floats) -> bool:
    return len(np.unique(values)) == len(values)


def _counts(values: Floats, fewest: int, *, may_restart: bool = False) -> bool:
    """Whether whole numbers go up by one, for longer than measurements would. A few may be skipped.

    Heights from 58 to 72 are the levels of a measurement, so a counter starts at the start or far above it.
    """
    starts_like_one = 0 <= values[0] <= 2 or values[0] >= 100
    if not starts_like_one or len(values) < (fewest if values[0] in (0, 1) else 2 * fewest):
        return False
    steps = np.diff(values)
    if may_restart and (steps[:_SHORTEST_RUN] == 1).all():  # in each class or each file
        steps[(values[1:] == values[0]) & (steps < 0)] = 1
    return bool((steps > 0).all() and (steps == 1).mean() >= (1 if len(values) < 10 else 0.85))


def label_columns(table: Draft) -> list[int]:
    """The columns that could name the rows, the best first: leading ones, or a better one called "name"."""
    schema, grades = table.schema, {}
    for k, is_code in _leading(table):
        if not is_code or k in schema.partial or schema.non_numeric.get(k) == "lists":
            continue
        # A row that is called 平均 or Total in another column needs no name in this one.
        cells = [text for row, text in enumerate(table.sample.texts(k)) if row not in table.words]
        first = [text for text in cells[:_CELLS_JUDGED] if text]
        share = len(set(cells) - {""}) / max(1, len(cells))
        # Doses such as 0.5mg may name the rows; measurements with footnote marks do not.
        is_marked = schema.non_numeric.get(k) == "lettered" and not all(map(_DOSE.fullmatch, first))
        if k not in schema.index and (share <= 2 / 3 or is_marked):
            continue
        is_id, is_number = table.kinds.get(k) == "id", schema.types[k] is not None
        is_order = table.kinds.get(k) == "rank" or (is_number and not is_id and first[:1] in (["0"], ["1"]))
        is_poor = is_order or all(map(_DURATION.fullmatch, first)) or share <= 2 / 3
        grades[k] = (is_poor, share < 1, is_number or is_id or all(map(_CODE.fullmatch, first)))
    if grades and all(is_poor for is_poor, *_ in grades.values()):
        for k in (k for k in table.sample.typed if table.kinds.get(k) == "name" and schema.types[k] is None):
            if len(set(table.sample.texts(k)) - {""}) > 2 / 3 * len(table.sample.x):
                grades.setdefault(k, (False, True, False))
    return sorted(grades, key=grades.__getitem__)


def identifiers(table: Draft) -> Iterator[int]:
    """Counters and codes wherever they stand, and a first column that is an axis or a serial number."""
    columns = table.measured()
    first = table.cells(columns)[table.ordinary()][:_FIRST_STEPS]
    if len(first) < 3:
        return
    steps = first[1:] - first[:-1]
    counting = {columns[place] for place in rows_with(int(0.6 * len(steps)) + 1, steps.T == 1)}
    for k in sorted(counting.union(k for k in table.unexplained if table.kinds.get(k) == "id")):
        values, kind = table.values(k), table.kinds.get(k)
        if len(values) < 3 or not are_whole(values) or _is_vote(table, k):
            continue
        may_count = len(columns) > 2 and kind not in ("id", "measure", "rank")
        if (kind == "id" and _identify(table.schema.names[k], values)) or (
            may_count and _counts(values, 6) and not _describes(table, k)
        ):
            yield k
    is_ordered = len(columns) > 2 and abs(sum(np.sign(steps[:, 0]).tolist())) >= len(steps) / 3
    if is_ordered and columns[0] == table.unexplained[0] and _places_rows(table, columns[0]):
        yield columns[0]


def _identify(name: str, values: Floats) -> bool:
    """A test of coding and the length of a tax code are measurements, whose numbers differ in length."""
    n_distinct = len(np.unique(values))
    if name.casefold().endswith("code"):
        digits = np.floor(np.log10(values.clip(1)))
        return n_distinct > 2 and (np.ptp(digits) == 0 or _are_classes(values) or "zip" in name.casefold())
    return n_distinct == len(values) or (n_distinct > 2 and bool(_SURELY_A_CODE.search(name)))


def _places_rows(table: Draft, column: int) -> bool:
    schema, kind, values = table.schema, table.kinds.get(column), table.values(column)[:_ROWS_OF_AN_AXIS]
    is_unnamed = schema.numbered or not schema.named or column in schema.unnamed
    if len(values) < 8 or kind in ("measure", "rank") or _describes(table, column):
        return False
    # The few levels of a dose are evenly spaced too, and they are a variable.
    if is_axis(values):
        is_long = len(values) >= (8 if is_unnamed else 20)
        return kind == "time" or (is_long and _are_distinct(table.values(column)))
    rises = (np.diff(values) > 0).mean() >= 0.75
    if is_unnamed or _SERIAL.search(schema.names[column]):
        is_sorted = (np.diff(values) >= 0).all() and values[-1] > 2 * values[0]
        return bool(rises and not is_sorted and np.median(values) >= 1e5 and are_whole(values))
    return False


def descriptive(table: Draft) -> list[int]:
    return [k for k in table.kinds if k in table.unexplained and _describes(table, k)]


def _describes(table: Draft, column: int) -> bool:
    """Whether the values bear out what the name says."""
    kind = table.kinds.get(column)
    if kind not in _FITTING_VALUES:
        return False
    if kind in _COMPANIONS and countOf(table.kinds.values(), _COMPANIONS[kind][0]) < _COMPANIONS[kind][1]:
        return False
    values = table.values(column)
    return bool(len(values)) and bool(_FITTING_VALUES[kind](values))


def _within(values: Floats, *ranges: Sequence[float]) -> bool:
    return any(low <= values.min() and values.max() <= high for low, high in ranges)


def _are_dates(values: Floats) -> bool:
    """Years, 202304, 20230401 with or without a time, 230401, a spreadsheet's days, or Unix time."""
    if _within(values, *_SPANS_OF_DATES):
        return True
    months = values % 100 if values.max() <= 210_012 and values.min() >= 150_000 else values // 100 % 100
    return are_whole(values) and bool(values.min() >= 10_101) and _within(months, (1, 12))


def _are_classes(values: Floats) -> bool:
    n_classes = len(np.unique(values))
    are_few = n_classes <= min(_MOST_CLASSES, len(values) / 2)
    # A count of species also takes many small values, but neither from 1 up nor in blocks.
    are_codes = (
        n_classes <= _FEW_CLASSES or values.min() <= 1 or np.count_nonzero(np.diff(values)) < n_classes
    )
    return bool(are_whole(values) and are_few and are_codes and np.ptp(values) <= 3 * n_classes + 10)


def _are_numbers_of_things(values: Floats) -> bool:
    """Each thing has its own number, or nearly all the numbers up to the highest are in use."""
    n_things = len(np.unique(values))
    is_dense = np.ptp(values) < 1.5 * n_things and (values.min() <= 1 or values.min() % 100 == 1)
    return _are_used_evenly(values) and bool(values.min() >= 0 and (is_dense or n_things == len(values)))


def _are_used_evenly(values: Floats) -> bool:
    """A count of runs or of weeks piles up at one value, as the numbers of runs or weeks do not."""
    counts = np.unique(values, return_counts=True)[1]
    return are_whole(values) and bool(counts.max() <= 10 * np.median(counts))


_FITTING_VALUES: dict[str | None, Callable[[Floats], object]] = {
    "own_year": lambda values: (
        _within(values, (1000, 2200)) or (are_whole(values) and _within(values, (0, 99)))
    ),
    "year": lambda values: are_whole(values) and _within(values, (1700, 2100)),
    "date": _are_dates,
    "calendar": lambda values: _are_dates(values) or (_are_used_evenly(values) and _within(values, (0, 366))),
    "short_calendar": lambda values: _are_used_evenly(values) and _within(values, (0, 59)),
    "paradata": are_whole,
    "latitude": lambda values: _within(values, (-90, 90)),
    "longitude": lambda values: _within(values, (-180, 360)),
    "lon": lambda values: _within(values, (-180, 360)),
    "grid": lambda values: _within(values, (1e3, 1e7)),
    "serial": _are_numbers_of_things,
    "class": _are_classes,
}
