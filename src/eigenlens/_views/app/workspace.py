"""What the app holds: the files that it was given, and every step that a page has taken.

A step never changes, and a page keeps its own list of them. So undoing is showing an earlier step, a reload
loses nothing, and two tabs cannot disturb each other.
"""

import os
import re
import secrets
import threading
from collections.abc import AsyncIterable
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Generic, TypeVar

from eigenlens._examples import example_path
from eigenlens._options import Options
from eigenlens._read.paths import Renamed
from eigenlens._text import language, say
from eigenlens._text.arguments import one_of
from eigenlens._text.errors import InputError
from eigenlens._views.app.study import Cache, Step, Study
from eigenlens._views.summary.findings import QUICK, findings

T = TypeVar("T")

LARGEST_UPLOAD = 2 * 10**9
EXAMPLES = ("penguins", "exams")
_STUDIES_KEPT = 8
_LONGEST_NAME = 70
"""In characters, of which a file system takes at least this many in any script."""


class Register(Generic[T]):
    """Values by random keys. A request names things only by such keys, and never by a path."""

    def __init__(self) -> None:
        self._values: dict[str, T] = {}

    def add(self, value: T) -> str:
        self._values[key := secrets.token_hex(8)] = value
        return key

    def __getitem__(self, key: object) -> T:
        if not isinstance(key, str) or key not in self._values:
            raise InputError(say("app.unknown"))
        return self._values[key]


class Workspace:
    def __init__(self, folder: Path, path: str | None) -> None:
        """``path`` is the file on the command line, the only one outside ``folder`` that is read."""
        self._folder, self._cache = folder, Cache()
        self.ready, self.closing = threading.Event(), threading.Event()
        self.uploads, self.results, self.steps = Register[Renamed](), Register[Path](), Register[Step]()
        self._studies = lru_cache(_STUDIES_KEPT)(lambda step, _: Study(step, self._cache))
        self.first_step = None if path is None else self.steps.add(Step((_named_on_command_line(path),)))

    def study(self, key: object) -> Study:
        """Its sentences are in the current language."""
        return self._studies(self.steps[key], language())

    def warm_up(self) -> None:
        """Fit an example while the user looks for a file, so that the libraries are loaded by then."""
        try:
            step = Step((self.example("exams"),), Options(clusters=2))
            findings(Study(step, Cache()).summary, QUICK)
        finally:
            self.ready.set()

    def example(self, name: object) -> Renamed:
        path = example_path(one_of("example", name, EXAMPLES))
        return Renamed(path, path.name)

    def new_path(self, name: str) -> Path:
        """For a file of about this name, in a new folder within the private one."""
        plain = re.sub(r'[\x00-\x1f/\\:*?"<>|\ud800-\udfff]', "_", name)[-_LONGEST_NAME:].strip(". ")
        (folder := self._folder / secrets.token_hex(8)).mkdir()
        return folder / (plain or "data")

    async def receive(self, name: str, size: int, content: AsyncIterable[bytes]) -> str:
        """Write an upload to disk as it arrives. The server lets no more than ``size`` bytes through."""
        if size > LARGEST_UPLOAD:
            raise InputError(say("app.page.too_large", file=name, limit=LARGEST_UPLOAD // 10**9))
        path = self.new_path(name)
        try:
            with path.open("wb") as file:
                async for block in content:
                    file.write(block)
        except BaseException as error:
            path.unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise InputError(say("app.not_stored", file=name, reason=error.strerror)) from None
            raise
        return self.uploads.add(Renamed(path, PureWindowsPath(name).name or path.name))


def _named_on_command_line(name: str) -> Renamed:
    path = Path(name).expanduser().absolute()
    try:
        path.stat()
    except OSError as error:
        raise InputError(say("common.cannot_read", path=name, reason=os.strerror(error.errno or 0))) from None
    return Renamed(path, name)
