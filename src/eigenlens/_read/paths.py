"""Paths as people type them."""

import os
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


def refuse_repeats(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse a file that comes twice under any name, since its rows would count twice."""
    seen: dict[object, str] = {}
    for path in paths:
        identity: object = os.fspath(path)
        with suppress(OSError, ValueError):  # opening the file will say what is wrong with it
            status = expanded(path).stat()
            identity = (status.st_dev, status.st_ino) if status.st_ino else expanded(path).resolve()
        if identity in seen:
            raise InputError(say("files.named_twice", file=shown(path), first=seen[identity]))
        seen[identity] = shown(path)
