"""Output files that appear whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenlens._read.paths import real_path
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._write.guard import checked_output


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of ``path`` only if the block ends without an error."""
    target = real_path(path)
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


def write_file(
    path: object, content: Callable[[], bytes], suffixes: Sequence[str], inputs: Iterable[str]
) -> None:
    """Write a model or a page. ``content`` is called only once the path is seen to be safe."""
    with replacing(checked_output(path, suffixes, inputs, any_name=True)) as draft:
        draft.write_bytes(content())
