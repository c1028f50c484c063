"""Whether labels are times, and which. pandas is not imported, since a fit of a file does without it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.layout.identifiers import is_id_name

Times: TypeAlias = NDArray[np.datetime64]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR_BEFORE_ERA = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
_ERA = re.compile(rf"^({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d\d?|元)(?=年)")
_YEAR = r"(?P<year>1[6-9]\d\d|2[01]\d\d)"
_MONTH, _DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_MONTH_NAME = rf"(?P<month_name>{'|'.join(_MONTHS)})[a-z]*\.?"
_CLOCK = (
    r"(?:[ T]?(?P<hour>\d\d?)[:時](?:(?P<minute>\d\d)分?(?::?(?P<second>\d\d(?:\.\d+)?)秒?)?)?"
    r"(?:Z| ?UTC| ?[-+]\d\d:?\d\d)?)?"
)
# The first form that fits the labels is taken for all of them.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}日?(?: ?\(\w+\))?{_CLOCK}",
        rf"{_YEAR}(?:[-/年] ?|-?M){_MONTH}月?",
        rf"{_YEAR}[- ]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[- /]{_YEAR}",
        rf"(?:FY ?)?{_YEAR}(?:年度?)?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",
        rf"(?:{_DAY}[ -])?{_MONTH_NAME}[ -]{_YEAR}",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
        rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}{_CLOCK}",
        rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}{_CLOCK}",
    )
]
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
    forms = [form for form in _FORMS if 2 * sum(map(bool, map(form.fullmatch, tried))) > len(tried)]
    texts = _texts(cells) if forms else []
    readings = [times for form in forms if (times := _read(texts, form)) is not None]
    if not readings:
        return None
    # 1/2/2031 can be read in two ways, and the right one goes in even steps.
    times = min(readings, key=lambda times: (np.isnat(times).sum(), _unevenness(times)))
    if sum(text.isdigit() for text in tried) * 2 > len(tried):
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


def _read(texts: Sequence[str], form: re.Pattern[str]) -> Times | None:
    found = {text: _moment(form.fullmatch(text)) for text in set(texts)}
    times = np.array([found[text] for text in texts], "datetime64[us]")
    n_strays = int(np.isnat(times).sum())
    return times if n_strays <= max((1 - _SHARE_OF_TIMES) * len(times), len(times) > 4) else None


def _moment(match: re.Match[str] | None) -> datetime | None:
    parts = {name: text for name, text in match.groupdict().items() if text} if match else {}
    month = 3 * int(parts["quarter"]) - 2 if "quarter" in parts else int(parts.get("month", 1))
    if "month_name" in parts:
        month = _MONTHS.index(parts["month_name"].lower()) + 1
    with suppress(KeyError, ValueError):
        clock = {f"{unit}s": float(parts.get(unit, 0)) for unit in ("hour", "minute", "second")}
        return datetime(int(parts["year"]), month, int(parts.get("day", 1))) + timedelta(**clock)
    return None


def _unevenness(times: Times) -> float:
    """The largest step over the typical one."""
    steps = abs(np.diff(times[~np.isnat(times)]).astype(float))
    return float(steps.max() / np.median(steps[steps > 0])) if steps.any() else 0.0
