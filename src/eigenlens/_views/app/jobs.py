"""Work on a thread of its own, answered as lines of JSON: its progress, and then its results.

A page cancels a job, or supersedes it, by hanging up.
"""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress

from eigenlens._text import say, speaking
from eigenlens._text.errors import InputError
from eigenlens._text.progress import watching
from eigenlens._views.app.messages import Json, as_refusal
from eigenlens._views.app.workspace import Workspace

_SECONDS_BETWEEN_REPORTS = 0.3


class _Cancelled(BaseException):
    """No ``Exception``, so that nothing on its way takes it for a failure to recover from."""


async def answers(work: Callable[[], Iterable[Json]], lang: str, workspace: Workspace) -> AsyncIterator[str]:
    """A line for each value that ``work`` yields. Work that nobody waits for stops at its next report."""
    loop, abandoned = asyncio.get_running_loop(), threading.Event()
    lines: asyncio.Queue[str] = asyncio.Queue()
    progress: Json = {"label": "", "share": None}

    def report(label: str, done: float, total: float | None) -> None:
        if abandoned.is_set():
            raise _Cancelled
        progress.update(label=label, share=min(done / total, 1) if total else None)

    def send(line: str) -> None:
        with suppress(RuntimeError):  # the server has ended
            loop.call_soon_threadsafe(lines.put_nowait, line)

    def run() -> None:
        workspace.ready.wait()  # two threads that import the same library at once can trip over each other
        with suppress(_Cancelled), speaking(lang, command_line=True), watching(report):
            try:
                for answer in work():
                    send(_line(answer))
                    report("", 0, None)
            except InputError as refusal:
                send(_line({"refusal": as_refusal(refusal)}))
            except MemoryError:
                send(_line({"refusal": as_refusal(InputError(say("app.no_memory")))}))
            except Exception as error:
                logging.getLogger("eigenlens").exception("")
                send(_line({"refusal": as_refusal(InputError(say("app.fault", error=repr(error))))}))
            finally:
                send("")

    threading.Thread(target=run, daemon=True).start()
    try:
        while not workspace.closing.is_set():
            try:
                line = await asyncio.wait_for(lines.get(), _SECONDS_BETWEEN_REPORTS)
            except TimeoutError:
                line = _line({"progress": progress})
            if not line:
                return
            yield line
    finally:
        abandoned.set()


def _line(answer: Json) -> str:
    return json.dumps(answer, allow_nan=False, default=lambda number: number.tolist()) + "\n"
