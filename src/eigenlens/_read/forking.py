"""Polars' threads do not survive a fork, so a child that called on them would wait for ever."""

import os

from eigenlens._text import say
from eigenlens._text.errors import InputError

_first_user: list[int] = []


def before_polars() -> None:
    """Refuse to go on in a process that was forked after its parent had read or written a file."""
    if not _first_user:
        _first_user.append(os.getpid())
    if _first_user[0] != os.getpid():
        raise InputError(say("files.forked"))
