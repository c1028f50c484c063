"""A progress bar that appears only once the work has proved long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 2.0
_wanted: ContextVar[bool | None] = ContextVar("progress", default=None)


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[None]:
    """Force bars on or off inside the block; ``None`` keeps the current choice."""
    token = _wanted.set(_wanted.get() if wanted is None else wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


@contextmanager
def task(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports how much more of ``total`` is done. Tasks inside it stay silent."""
    wanted = _wanted.get()
    if not (_watched() if wanted is None else wanted):
        yield lambda _: None
        return
    bar = _Bar(label, total)
    timer = threading.Timer(0 if wanted else _PATIENCE_SECONDS, bar.show)
    timer.start()
    try:
        with showing_progress(False):
            yield bar.advance
    finally:
        timer.cancel()
        timer.join()
        bar.close()


def _watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    def __init__(self, label: str, total: float | None) -> None:
        self._label, self._total, self._done = label, total, 0.0
        self._display: Progress | None = None

    def show(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        console = Console(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        display = Progress(
            *columns,
            TimeElapsedColumn(),
            console=console,
            transient=console.is_terminal or console.is_jupyter,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        display.add_task(self._label, total=self._total, completed=int(self._done))
        display.start()
        self._display = display

    def advance(self, amount: float) -> None:
        self._done += amount
        if self._display is not None:
            self._display.update(self._display.task_ids[0], completed=self._done)

    def close(self) -> None:
        if self._display is not None:
            self.advance(0)
            self._display.stop()
