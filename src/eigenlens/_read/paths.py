"""Paths as people type them, and the files that they lead to."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eigenlens._text import say
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class Renamed:
    """A file that is kept elsewhere than under the name by which the user knows it, as an upload is."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return self.name


def shown(path: str | os.PathLike[str]) -> str:
    return path.name if isinstance(path, Renamed) else os.fspath(path)


def expanded(path: str | os.PathLike[str]) -> Path:
    """``path`` with a leading ``~`` as the home folder. ``Path.expanduser`` fails on ``~$book.xlsx``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def real_path(path: str | os.PathLike[str]) -> Path:
    """``Path.resolve`` fails on a loop of links."""
    return Path(os.path.realpath(expanded(path)))


def identity(path: str | os.PathLike[str]) -> object:
    """Equal for two names of one file. Case is ignored for a new file, as on Windows and macOS.

    ``-`` is standard input, which may be redirected from a file.
    """
    with suppress(AttributeError, OSError, ValueError):
        if (status := os.fstat(sys.stdin.fileno()) if path == "-" else expanded(path).stat()).st_ino:
            return status.st_dev, status.st_ino
    return path if "\0" in os.fspath(path) else str(real_path(path)).casefold()


def refuse_repeats(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse a file that comes twice under any name, since its rows would count twice."""
    seen: dict[object, str] = {}
    for path in paths:
        if (file := identity(path)) in seen:
            raise InputError(say("files.named_twice", file=shown(path), first=seen[file]))
        seen[file] = shown(path)
