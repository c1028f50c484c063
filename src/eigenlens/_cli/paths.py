"""Checking every output path before any work is done."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eigenlens._cli.options import Given
from eigenlens._read.paths import identity, real_path
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._write.guard import checked_output, refuse_harm


@dataclass(frozen=True)
class Output:
    option: str
    path: str | None
    suffixes: Sequence[str] = ()
    files: Sequence[str] = ()
    """If there are any, the path is a folder that these are written into."""


def inputs_of(given: Given) -> list[str]:
    """Every path that the command reads."""
    paths = [given.get("model"), *given.get("files", ()), *given.get("parts", ()), given.get("metadata")]
    lists = (word for words in given.values() if isinstance(words, tuple) for word in words)
    return [*filter(None, paths), *(word[1:] for word in lists if word.startswith("@"))]


def check_paths(inputs: Sequence[str], outputs: Iterable[Output]) -> None:
    """Refuse an output that cannot be written, that would harm an input, or that is another output too."""
    written: dict[object, str] = {}
    for output in outputs:
        for path in _checked(output, inputs):
            if (first := written.setdefault(identity(path), output.option)) != output.option:
                raise InputError(say("cli.same_output", first=first, second=output.option, path=path))


def _checked(output: Output, inputs: Sequence[str]) -> list[str]:
    """The paths that ``output`` takes up."""
    if output.path is None:
        return []
    if not output.path.strip():
        raise InputError(say("cli.empty_path", option=output.option))
    target, inside = real_path(output.path), [str(Path(output.path, name)) for name in output.files]
    if inside:
        folder = next(each for each in (target, *target.parents) if os.path.lexists(each))
        if not folder.is_dir():
            raise InputError(say("cli.not_a_folder", option=output.option, path=output.path))
        for path in inside:
            refuse_harm(path, inputs)
    else:
        checked_output(output.path, output.suffixes, inputs)
        folder = target.parent
    if not os.access(folder, os.W_OK):
        raise InputError(say("cli.read_only", path=output.path, folder=str(folder)))
    return [output.path, *inside]
