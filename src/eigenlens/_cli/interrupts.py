"""Stopping promptly on a signal, and leaving no draft behind."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

# From this many rows and columns on, a single LAPACK call can take over a second.
_SLOW_SIZE = 1500
_ENDING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


def unwinding_when_terminated() -> AbstractContextManager[None]:
    """Treat SIGTERM and a closed terminal like Ctrl-C, so that unfinished files are removed."""
    return _handling(dict.fromkeys(_ENDING, lambda number, _: sys.exit(128 + number)))


def stopping_at_once(n_rows: int, n_columns: int) -> AbstractContextManager[None]:
    """For a block that writes nothing: if the table is large both ways, let a signal end the process.

    Python runs its own handlers only between calls into LAPACK. A shell reports the same status either way.
    """
    slow = min(n_rows, n_columns) >= _SLOW_SIZE
    return _handling(dict.fromkeys((signal.SIGINT, *_ENDING) if slow else (), signal.SIG_DFL))


@contextmanager
def _handling(handlers: dict[signal.Signals, Any]) -> Iterator[None]:
    with ExitStack() as stack:
        for number, handler in handlers.items():
            heeded = signal.getsignal(number) not in (signal.SIG_IGN, None)
            if heeded and threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
