"""A progress bar that appears only once the work has proved long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Self

_PATIENCE_SECONDS = 2.0
_wanted: ContextVar[bool | None] = ContextVar("progress", default=None)
_bar: ContextVar["_Bar | None"] = ContextVar("bar", default=None)
Observer = Callable[[str, float, float | None], None]
_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


@contextmanager
def watching(observer: Observer) -> Iterator[None]:
    """Inside the block, tell ``observer`` each task's label, the amount done and the total, and draw no bar.

    The observer may raise an exception to stop the work.
    """
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[None]:
    """Force bars on or off inside the block; ``None`` keeps the current choice."""
    token = _wanted.set(_wanted.get() if wanted is None else wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


@contextmanager
def task(label: str | Callable[[], str], total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that reports how much more of ``total`` is done.

    ``label`` may be a function, which is called only if a bar may be shown.
    A task inside another borrows its bar, so many short passes add up to one long wait.
    """
    if (observer := _observer.get()) is not None:
        watched = _Step(label() if callable(label) else label, total, observer=observer)
        watched.advance(0)
        yield watched.advance
        return
    wanted = _wanted.get()
    if not (_watched() if wanted is None else wanted):
        yield lambda _: None
        return
    with ExitStack() as stack:
        bar = _bar.get() or stack.enter_context(_Bar(0 if wanted else _PATIENCE_SECONDS))
        stack.callback(_bar.reset, _bar.set(bar))
        step, outer = _Step(label() if callable(label) else label, total), bar.step
        bar.step = step
        try:
            yield step.advance
        finally:
            bar.step = outer or step


def _watched() -> bool:
    return _has_widgets() or (sys.stderr is not None and sys.stderr.isatty())


def _has_widgets() -> bool:
    """Whether this is a notebook in which Rich can draw. Without ipywidgets it warns at every frame."""
    return "ipykernel" in sys.modules and find_spec("ipywidgets") is not None


@dataclass
class _Step:
    label: str
    total: float | None
    done: float = 0
    observer: Observer | None = None

    def advance(self, amount: float) -> None:
        self.done += amount
        if self.observer:
            self.observer(self.label, self.done, self.total)


class _Bar:
    """Draws the innermost step from a thread of its own, so that it moves during a long LAPACK call."""

    def __init__(self, delay: float) -> None:
        self.step: _Step | None = None
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._draw, args=(delay,), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    def _draw(self, delay: float) -> None:
        if delay and self._finished.wait(delay):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        console = Console(stderr=True, force_jupyter=None if _has_widgets() else False)
        with Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console,
            auto_refresh=False,
            transient=console.is_terminal or console.is_jupyter,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as display:
            console.show_cursor(True)  # a process ended by Ctrl-C gets no chance to bring it back
            display.add_task("", total=None)
            shown = display.tasks[0]
            shown.start_time = display.get_time() - delay
            finished = False
            while not finished:
                finished = self._finished.wait(0.1)
                if step := self.step:
                    shown.description, shown.total, shown.completed = step.label, step.total, step.done
                display.refresh()
