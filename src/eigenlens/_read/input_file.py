"""A file that can be read again and again, and that says so if it changes in between."""

import gzip
import io
import os
import shutil
import stat
import sys
import tempfile
import weakref
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from eigenlens._read.paths import expanded, shown
from eigenlens._text import say
from eigenlens._text.errors import InputError

SMALL = 1 << 20
"""A file of up to this many bytes is held in memory, so nothing that happens to it later matters."""
_MOST_HELD = 8


class InputFile:
    """``name`` is for messages; ``source`` is the content of a small file, else its absolute path.

    ``among`` is the number of files that are read together. Many are held only if they are small in all.
    """

    def __init__(self, path: str | os.PathLike[str], *, among: int = 1) -> None:
        self.name: str = say("files.standard_input") if path == "-" else shown(path)
        self._among = among
        self.packed_in: InputFile | None = None
        """Never read. It keeps the outer file alive, whose end deletes this spooled one."""
        with self._reporting():
            self.path = self._standard_input() if path == "-" else self._located(expanded(path))
            self._stamp = self._current_stamp()
            self.size = self._stamp[0]
            with self.path.open("rb") as stream:
                self.gzipped = (start := stream.read(2)) == b"\x1f\x8b"
                self.hold = among <= _MOST_HELD or (
                    self.size * among <= _MOST_HELD * SMALL and not self.gzipped
                )
                self.source = start + stream.read() if self.hold and self.size <= SMALL else self.path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked if it is gzipped."""
        with self.unchanged(), self._raw() as stream:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if self.gzipped else stream

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def end(self, size: int) -> bytes:
        """The last ``size`` bytes, or somewhat more."""
        with self.open() as stream:
            if self.gzipped:
                return b"".join(deque(iter(partial(stream.read, size), b""), 2))
            stream.seek(max(0, self.size - size))
            return stream.read()

    def unpacked_size(self) -> float:
        """Exact for a plain file; for a gzipped one, an estimate from how well its start is packed."""
        if not self.gzipped:
            return self.size
        with self._reporting(), self._raw() as stream:
            return len(gzip.GzipFile(fileobj=stream).read(4 * SMALL)) * self.size / stream.tell()

    def unpacked(self) -> "InputFile":
        """A plain copy of a gzipped file, for the formats that are not read from start to end."""
        with self.open() as stream:
            return self.copy_of(stream)

    def copy_of(self, stream: IO[bytes]) -> "InputFile":
        """Something that is packed in this file, as a file of its own under the same name."""
        copy = InputFile(self._spool(stream), among=self._among)
        copy.name, copy.packed_in = self.name, self
        return copy

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Check before and after the block, also when it fails: a change may be why it did."""
        with self._reporting():
            self._check()
            try:
                yield
            except Exception:
                self._check()
                raise
            self._check()

    def _check(self) -> None:
        if isinstance(self.source, Path) and self._current_stamp() != self._stamp:
            raise InputError(say("files.changed", file=self.name))

    def _current_stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def _raw(self) -> IO[bytes]:
        return io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")

    def _standard_input(self) -> Path:
        if sys.stdin is None:
            raise InputError(say("files.empty", where=self.name))
        return self._spool(sys.stdin.buffer)

    def _located(self, path: Path) -> Path:
        if "://" in self.name:
            raise InputError(say("files.address", file=self.name))
        if "\0" in self.name:
            raise FileNotFoundError(0, os.strerror(2))
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise InputError(say("files.folder", file=self.name))
        if stat.S_ISREG(mode):
            return path.resolve()
        with path.open("rb") as pipe:
            return self._spool(pipe)

    def _spool(self, stream: IO[bytes]) -> Path:
        handle, name = tempfile.mkstemp(prefix="eigenlens-")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as copy:
            shutil.copyfileobj(stream, copy, SMALL)
        return Path(name)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise damaged(self, "gzip", error) from error
        except OSError as error:
            reason = error.strerror or str(error)
            raise InputError(say("common.cannot_read", path=self.name, reason=reason)) from error


def damaged(file: InputFile, kind: str, error: BaseException) -> InputError:
    reason = str(error).strip().partition("\n")[0][:200]
    return InputError(say("files.damaged", file=file.name, kind=kind, reason=reason))
