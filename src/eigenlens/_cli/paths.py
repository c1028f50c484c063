"""Checking every output path before any work is done."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._write.tables import check_output

TABLE, WORKBOOK, MODEL, PAGE = (
    (".csv", ".xlsx", ".parquet", ".npy"),
    (".xlsx",),
    (".json",),
    (".html", ".htm"),
)


@dataclass(frozen=True)
class Output:
    option: str
    path: str | None
    suffixes: Sequence[str] = ()
    files: Sequence[str] = ()
    """If there are any, the path is a folder that these are written into."""


def check_paths(inputs: Sequence[str], outputs: Iterable[Output]) -> None:
    """Refuse an output that cannot be written, or that is an input or another output under any name."""
    read = {identity: path for path in inputs for identity in _input_identity(path)}
    written: dict[object, str] = {}
    for output in outputs:
        for path in _checked(output):
            identity = _identity(path)
            if identity in read:
                raise InputError(say("cli.is_input", option=output.option, path=path, input=read[identity]))
            if written.setdefault(identity, output.option) != output.option:
                raise InputError(
                    say("cli.same_output", first=written[identity], second=output.option, path=path)
                )


def _checked(output: Output) -> list[str]:
    """The paths that ``output`` takes up."""
    if output.path is None:
        return []
    if not output.path.strip():
        raise InputError(say("cli.empty_path", option=output.option))
    target = _real(output.path)
    if output.files:
        folder = next(each for each in (target, *target.parents) if os.path.lexists(each))
        if not folder.is_dir():
            raise InputError(say("cli.not_a_folder", option=output.option, path=output.path))
    else:
        check_output(output.path, output.suffixes)
        folder = target.parent
    if not os.access(folder, os.W_OK):
        raise InputError(say("cli.read_only", path=output.path, folder=str(folder)))
    return [output.path, *(str(Path(output.path, name)) for name in output.files)]


def _input_identity(path: str) -> list[object]:
    if path != "-":
        return [_identity(path)]
    with suppress(AttributeError, OSError, ValueError):  # standard input may be redirected from a file
        status = os.fstat(sys.stdin.fileno())
        return [(status.st_dev, status.st_ino)]
    return []


def _identity(path: str) -> object:
    """Equal for two names of one file. Case is ignored for a new file, as on Windows and macOS."""
    target = _real(path)
    with suppress(OSError):
        if (status := target.stat()).st_ino:
            return status.st_dev, status.st_ino
    return str(target).casefold()


def _real(path: str) -> Path:
    # Path's own methods raise on a loop of links and on a name such as ~$marks.xlsx.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
