"""What the user says about a file, checked before it is opened."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from eigenlens._text import say
from eigenlens._text.errors import InputError

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
_SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": SPACES}


@dataclass(frozen=True)
class Reading:
    """The arguments of ``read_table``. ``None`` leaves a choice to the reader."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    na_values: tuple[str, ...] = ()
    transpose: bool = False
    below_limit: float | None = None
    layer: str | None = None
    words_expected: bool = False
    """Whether the caller wants words, so that a single column of them or a few numbers among them will do."""


def checked(
    sheet: Any = None,
    encoding: Any = None,
    separator: Any = None,
    decimal: Any = None,
    header: Any = None,
    na_values: Any = None,
    transpose: Any = False,
    below_limit: Any = None,
    layer: Any = None,
) -> Reading:
    if not (sheet is None or isinstance(sheet, str) or _is_count(sheet)):
        raise InputError(say("files.bad_sheet", value=repr(sheet)))
    if decimal not in (None, ".", ","):
        raise InputError(say("files.bad_decimal", value=str(decimal)))
    if not (header is None or _is_count(header)):
        raise InputError(say("files.bad_header", value=repr(header)))
    if transpose not in (None, True, False):
        raise InputError(say("files.bad_transpose", value=repr(transpose)))
    is_fraction = isinstance(below_limit, Real) and not isinstance(below_limit, bool)
    if not (below_limit is None or (is_fraction and 0 <= float(below_limit) <= 1)):
        raise InputError(say("files.bad_below_limit", value=repr(below_limit)))
    sheet, header = (int(value) if _is_count(value) else value for value in (sheet, header))
    return Reading(
        sheet,
        _encoding(encoding),
        _separator(separator),
        decimal,
        header,
        _marks(na_values),
        bool(transpose),
        None if below_limit is None else float(below_limit),
        layer,
    )


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _encoding(name: Any) -> str | None:
    if name is None:
        return None
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, TypeError, ValueError):
        raise InputError(say("files.bad_encoding", value=str(name))) from None
    return str(name)


def _separator(value: Any) -> str | None:
    if value is None:
        return None
    mark = _SEPARATOR_NAMES.get(str(value).lower(), str(value))
    if len(mark) != 1 or mark.isalnum() or mark in '"\r\n.+-' or not (mark.isascii() or mark.isprintable()):
        raise InputError(say("files.bad_separator", value=str(value)))
    return mark


def _marks(values: Any) -> tuple[str, ...]:
    if values is None:
        return ()
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if isinstance(values, dict | bytes) or not all(isinstance(value, str | Real) for value in listed):
        raise InputError(say("files.bad_na_values", value=repr(values)))
    return tuple(str(value).strip() for value in listed)
