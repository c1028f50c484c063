"""Polars' threads do not survive a fork, so a child that called on them would wait for ever."""

import os
import sys
import threading

from eigenlens._text import say
from eigenlens._text.errors import InputError

_PATIENCE = 10
"""Seconds to wait for work that takes a millisecond."""
_owner: list[int | None] = []
"""The process in which Polars' threads run, once it is known. ``None`` stands for an ancestor."""


def before_polars() -> None:
    """Refuse to go on in a process that was forked after its parent had used Polars."""
    if not _owner:
        _owner.append(os.getpid() if "polars" not in sys.modules or _polars_answers() else None)
    if _owner[0] != os.getpid():
        raise InputError(say("files.forked"))


def _polars_answers() -> bool:
    """Polars does not say where its threads were started, so they are given a trifle to do."""
    import polars as pl

    trial = threading.Thread(target=lambda: pl.read_csv(b"a\n2\n1\n").lazy().sort("a").collect(), daemon=True)
    trial.start()
    trial.join(_PATIENCE)
    return not trial.is_alive()
