"""Output files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenlens._text import say
from eigenlens._text.errors import InputError


def expanded(path: str | os.PathLike[str]) -> Path:
    """``path`` with a leading ``~`` as the home folder. ``Path.expanduser`` fails on ``~$book.xlsx``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of ``path`` only if the block ends without an error."""
    target = Path(os.path.realpath(expanded(path)))
    draft = target.parent / f".eigenlens-{os.urandom(6).hex()}{target.suffix}.part"
    try:
        if target.exists() and not target.is_file():
            raise InputError(say("common.not_a_file", path=os.fspath(path)))
        draft.touch(exist_ok=False)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError(say("common.cannot_write", path=os.fspath(path), reason=reason)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
