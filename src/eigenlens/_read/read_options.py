"""What the user says about a file, checked before it is opened."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeVar

from eigenlens._text import say
from eigenlens._text.arguments import option_name, without
from eigenlens._text.errors import InputError

T = TypeVar("T")
SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
_SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": SPACES}


@dataclass(frozen=True)
class ReadOptions:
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


def checked(**given: Any) -> ReadOptions:
    options = {}
    for name, value in given.items():
        try:
            if value is not None:
                options[name] = _CHECKS[name](value)
        except (LookupError, TypeError, ValueError):
            raise InputError(say(f"files.bad_{name}", value=repr(value)), [without(name)]) from None
    return ReadOptions(**options)


def unused(name: str, file: str) -> InputError:
    """The refusal of an option that does not apply to this file."""
    return InputError(say("files.option_unused", file=file, option=option_name(name)), [without(name)])


def _only_if(is_valid: object, value: T) -> T:
    if not is_valid:
        raise ValueError
    return value


def _count(value: Any) -> int:
    return int(
        _only_if(isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0, value)
    )


def _fraction(value: Any) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(_only_if(is_number and 0 <= value <= 1, value))


def _separator(value: Any) -> str:
    mark = _SEPARATOR_NAMES.get(str(value).lower(), str(value))
    is_sign = not (mark.isalnum() or mark in '"\r\n.+-') and (mark.isascii() or mark.isprintable())
    return _only_if(len(mark) == 1 and is_sign, mark)


def _marks(values: Any) -> tuple[str, ...]:
    _only_if(not isinstance(values, dict | bytes), values)
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return tuple(str(_only_if(isinstance(value, str | Real), value)).strip() for value in listed)


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "sheet": lambda value: value if isinstance(value, str) else _count(value),
    "encoding": lambda name: io.TextIOWrapper(io.BytesIO(), name).encoding,  # it takes only those of text
    "separator": _separator,
    "decimal": lambda mark: _only_if(mark in (".", ","), mark),
    "header": _count,
    "na_values": _marks,
    "transpose": lambda value: bool(_only_if(value in (True, False), value)),
    "below_limit": _fraction,
    "layer": str,
}
"""Each gives the value in its usual form, or raises."""
