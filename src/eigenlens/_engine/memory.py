"""Refusing at once what could not fit in this machine's memory."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy

_ALWAYS_FITS = 2**28
_MEMBERSHIPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def capacity() -> int:
    """Physical memory in bytes, or the lowest limit that a container or ``ulimit -v`` sets."""
    import psutil

    return min(int(psutil.virtual_memory().total), *_group_limits(), _address_space_left())


def _address_space_left() -> int:
    """Libraries and threads reserve much address space without using it, so what is taken comes off."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    import psutil

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit == resource.RLIM_INFINITY:
        return sys.maxsize
    return max(limit - int(psutil.Process().memory_info().vms), 0)


def _group_limits() -> Iterator[int]:
    """Those of this process's control group and of the groups above it, in version 2 and in version 1."""
    try:
        memberships = [line.split(":", 2) for line in _MEMBERSHIPS.read_text().splitlines()]
    except OSError:  # not Linux
        return
    for _, controllers, path in memberships:
        if not controllers or "memory" in controllers.split(","):
            folder, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            group = Path(path.lstrip("/"))
            for each in group, *group.parents:
                # A container sees only its own group, as the root; "max" means no limit.
                with suppress(OSError, ValueError):
                    yield int((_GROUPS / folder / each / name).read_text())


def fits(floats: float) -> bool:
    return 8 * floats < _ALWAYS_FITS or 8 * floats < 0.8 * capacity()


def require(floats: float, what: str, fix: str) -> None:
    """Raise unless this many float64 numbers fit. ``what`` and ``fix`` are messages."""
    if not fits(floats):
        raise refusal(floats, what, fix)


def refusal(floats: float, what: str, fix: str, remedies: Iterable[Remedy] = ()) -> InputError:
    return InputError(
        say("fit.too_large", what=what, need=8 * floats / 1e9, have=capacity() / 1e9, fix=fix), remedies
    )
