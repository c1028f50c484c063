"""Checks of single arguments, with messages that give the value and the bound."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy, remedy


def option_name(name: str) -> str:
    """An argument's name as the library or the command spells it."""
    return say("fit.option", name=name, flag=name.replace("_", "-"))


def without(*names: str) -> Remedy:
    """The remedy that takes these options back."""
    return remedy(say("common.without", options=[*map(option_name, names)]), unset=names)


def excluding(columns: Sequence[str]) -> Remedy:
    """The remedy that leaves these columns out."""
    return remedy(say("common.exclude", columns=list(columns)), exclude=list(columns))


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(say("common.one_of", option=option_name(name), value=value, choices=choices))
    return value


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(say("fit.whole_number", option=option_name(name), value=value, least=least))
    return int(value)


def fraction(name: str, value: object, *, up_to_one: bool = False) -> float:
    """A number in (0, 1), or in (0, 1]."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not (0 < float(value) < 1 or (up_to_one and value == 1))
    ):
        key = "fit.share" if up_to_one else "fit.fraction"
        raise InputError(say(key, option=option_name(name), value=value))
    return float(value)


def yes_or_no(name: str, value: object) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise InputError(
            say("common.one_of", option=option_name(name), value=value, choices=("True", "False"))
        )
    return bool(value)


def float_type(name: str, value: Any) -> type[np.floating[Any]]:
    """float32 or float64, however NumPy lets them be spelled. ``None`` is the latter."""
    if value is None:
        return np.float64
    with suppress(TypeError):
        value = np.dtype(value).name
    return np.float32 if one_of(name, value, ("float64", "float32")) == "float32" else np.float64
