"""Standard output and standard error, whatever they are connected to."""

import errno
import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from eigenlens._text import say
from eigenlens._text.console import FALLBACK, WIDEST_PROSE, as_shown
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

if TYPE_CHECKING:
    from rich.text import Text


class ReaderGoneError(Exception):
    """Standard output was closed by its reader, as ``head`` does. That is no failure."""


def tolerate_any_text() -> None:
    """Write the nearest ASCII, else an escape, for a character that the console's encoding lacks."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=FALLBACK)


def width() -> int:
    from rich.console import Console

    return Console().width


@contextmanager
def writing() -> Iterator[None]:
    """For a block that writes to standard output."""
    if sys.stdout is None:
        raise ReaderGoneError
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # the second on Windows
            raise ReaderGoneError from None
        raise InputError(say("cli.cannot_print", reason=error.strerror)) from error


@contextmanager
def writing_data() -> Iterator[None]:
    """Like ``writing``, for output that a program reads: in a file or a pipe, it is UTF-8 everywhere."""
    with writing():
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", errors=FALLBACK, newline="\n")
        yield


def write(text: str) -> None:
    with writing():
        sys.stdout.write(text + "\n")


def write_styled(lines: "Iterable[Text]") -> None:
    """Plain when piped. An empty line follows, to set off the notes."""
    from rich.console import Console
    from rich.text import Text

    with writing():
        whole = Text("\n").join(lines)
        if sys.stdout.isatty():
            Console().print(whole, soft_wrap=True, end="\n\n")
        else:
            sys.stdout.write(whole.plain + "\n\n")


def show_notes(notes: Iterable[Note]) -> None:
    """The warnings come last, where they are seen."""
    for note in sorted(notes, key=lambda note: note.level == "warning"):
        (show_warning if note.level == "warning" else show_note)(note.message)


def show_note(text: str) -> None:
    _remark(say("cli.note"), "cyan", text)


def show_warning(text: str) -> None:
    _remark(say("cli.warning"), "bold yellow", text)


def show_error(text: str) -> None:
    _remark(say("cli.error"), "bold red", text)


def show_written(path: str) -> None:
    _remark(say("cli.written"), "green", say("cli.path", path=path), wrapped=False)


def _remark(heading: str, style: str, text: str, *, wrapped: bool = True) -> None:
    """In a log or a pipe, a remark is one plain line."""
    if sys.stderr is None:
        return
    with suppress(OSError):
        if not sys.stderr.isatty():
            print(heading + text, file=sys.stderr, flush=True)
            return
        from rich.console import Console
        from rich.text import Text

        from eigenlens._text.wrapping import wrap

        console, whole = Console(stderr=True), heading + text
        lines = wrap(as_shown(whole), min(console.width, WIDEST_PROSE), others="  ") if wrapped else [whole]
        styled = Text("\n".join(lines))
        styled.stylize(style, 0, len(heading))
        console.print(styled, soft_wrap=True)


def write_json(content: object) -> None:
    with writing_data():
        text = json.dumps(content, ensure_ascii=False, allow_nan=False)
        # JSON's own escapes keep the names intact on a terminal that lacks a character, or would obey it.
        unsafe = sys.stdout.isatty() and not (text.isprintable() and as_shown(text) == text)
        print(json.dumps(content) if unsafe else text)
