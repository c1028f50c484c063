"""Faster stand-ins for two standard tools, which took a tenth of the time of a small fit."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

__all__ = ["cached_property", "updated"]

T = TypeVar("T")

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        """As from Python 3.12 on: without the lock that all instances share."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, owner: object, kind: type | None = None) -> Any:
            if owner is None:
                return self
            value = owner.__dict__[self._name] = self._compute(owner)
            return value


def updated(record: T, **changes: Any) -> T:
    """Like ``dataclasses.replace``. Cached properties are kept, so they must not depend on ``changes``."""
    other = object.__new__(type(record))
    vars(other).update(vars(record), **changes)
    return other
