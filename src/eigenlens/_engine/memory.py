"""Refusing at once what could not fit in this machine's memory."""

from contextlib import suppress
from pathlib import Path

from eigenlens._errors import InputError
from eigenlens._text import say

_ALWAYS_FITS = 2**28


def capacity() -> int:
    """Physical memory in bytes, or a container's limit if that is lower."""
    import psutil

    total = int(psutil.virtual_memory().total)
    with suppress(OSError, ValueError):
        return min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def fits(floats: float) -> bool:
    return 8 * floats < _ALWAYS_FITS or 8 * floats < 0.8 * capacity()


def require(floats: float, what: str, fix: str) -> None:
    """Raise unless this many float64 numbers fit. ``what`` and ``fix`` are messages."""
    if not fits(floats):
        raise InputError(
            say("fit.too_large", what=what, need=8 * floats / 1e9, have=capacity() / 1e9, fix=fix)
        )
