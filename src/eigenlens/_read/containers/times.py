"""Whether labels are times, and which. pandas is not imported, since a fit of a file does without it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.layout.identifiers import is_id_name

Times: TypeAlias = NDArray[np.datetime64]

_YEAR_BEFORE_ERA = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_ERA = re.compile(rf"^({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d\d?|元)(?=年)")
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^\d+\.\d+$", ""),  # a decimal number is no year and month
        (r"^FY|度$|\(\w+\)", " "),  # marks of a fiscal year, and a weekday
        (r"(:\d\d(?:\.\d{1,6})?)\d*(?:Z| ?UTC| ?[-+]\d\d:?\d\d)$", r"\1"),  # a time zone
        (r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3"),
        (r"^(Q\d)\W(\d{4})$", r"\2\1"),
        (r"([a-z]{3})[a-z]+", r"\1"),  # a month's full name
        (r"[-/.,:年月日時分秒]|(?<=\d)T(?=\d)|(?<=\d)-?M(?=\d)", " "),
    )
]
"""What brings a label down to the fields of its time, with spaces between them."""
_QUARTER = re.compile(r"(?i)(?<=\d{4}) ?Q([1-4])$")
_FORMS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%b %Y", "%d %m %Y", "%m %d %Y"]
"""For ``strptime``. One form is taken for all the labels; a time of day may follow it."""
_CLOCK = ["%H", "%M", "%S", "%f"]
_LABELS_TRIED = 20
_SHARE_OF_TIMES = 0.9


def times_of(labels: Any, name: object = None) -> Times | None:
    """The labels as times on the local clock, or ``None`` if they are not times.

    ``labels`` is a pandas index, or a column of dates, text or numbers, and ``name`` is its name. A blank
    or a stray word among times, such as Total, gives NaT. Bare numbers count only as years or as dates
    like 203104, and only in order.

    >>> times_of(["2031/4/1", "2031/4/2 6:30"]).astype("datetime64[m]").astype(str).tolist()
    ['2031-04-01T00:00', '2031-04-02T06:30']
    >>> times_of([2031, 2032], "student_id") is None
    True
    """
    if isinstance(labels, range) or getattr(labels, "nlevels", 1) > 1 or not len(labels):
        return None
    if getattr(labels, "inferred_type", None) == "period":
        labels = labels.to_timestamp()
    if getattr(labels, "tz", None) is not None:
        labels = labels.tz_localize(None)
    cells = np.asarray(labels)
    if cells.dtype.kind == "M":
        return None if np.isnat(cells).all() else cells.astype("datetime64[us]")
    tried = _texts(cells[:: max(len(cells) // _LABELS_TRIED, 1)])
    if not any(text[:1].isalnum() and re.search(r"\d{4}", text) for text in tried):
        return None
    tried = list(map(_fields, tried))
    forms = [form for form in _FORMS if 2 * sum(bool(_moment(text, form)) for text in tried) > len(tried)]
    texts = _texts(cells) if forms else []
    readings = [times for form in forms if (times := _read(texts, form)) is not None]
    if not readings:
        return None
    # 1/2/2031 can be read in two ways, and the right one goes in even steps.
    times = min(readings, key=lambda times: (np.isnat(times).sum(), _unevenness(times)))
    if sum(text.isdigit() for text in texts) * 2 > len(texts):
        name = getattr(labels, "name", None) if name is None else name
        is_code = is_id_name(str(name)) and not re.search("(?i)date|time|年|日", str(name))
        return None if is_code or not in_order(times) else times
    return times


def in_order(times: Times) -> bool:
    """Whether the times only rise or only fall. An hour may come twice, as when the clocks go back."""
    steps = np.diff(times[~np.isnat(times)]).astype(np.int64)
    return bool(len(steps) and max((steps > 0).mean(), (steps < 0).mean()) >= 0.98)


def _texts(cells: Iterable[object]) -> list[str]:
    def text(cell: object) -> str:
        if isinstance(cell, date):
            return cell.isoformat()
        plain = unicodedata.normalize("NFKC", str(cell)[:60]).strip().removesuffix(".0")
        return _ERA.sub(lambda era: str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), plain)

    return [text(cell) for cell in cells]


def _read(texts: Sequence[str], form: str) -> Times | None:
    found = {text: _moment(_fields(text), form) for text in set(texts)}
    times = np.array([found[text] for text in texts], "datetime64[us]")
    n_strays = int(np.isnat(times).sum())
    return times if n_strays <= max((1 - _SHARE_OF_TIMES) * len(times), len(times) > 4) else None


def _fields(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _QUARTER.sub(lambda quarter: f" {3 * int(quarter[1]) - 2}", text).strip()


def _moment(fields: str, form: str) -> datetime | None:
    """The form is cut to as many fields as there are, so that 2031 and 2031 4 are read by the first."""
    form = " ".join([*form.split(), *_CLOCK][: len(fields.split())])
    with suppress(ValueError):
        if "%Y" in form and 1600 <= (moment := datetime.strptime(fields, form)).year < 2200:
            return moment
    return None


def _unevenness(times: Times) -> float:
    """The largest step over the typical one."""
    steps = abs(np.diff(times[~np.isnat(times)]).astype(float))
    return float(steps.max() / np.median(steps[steps > 0])) if steps.any() else 0.0
