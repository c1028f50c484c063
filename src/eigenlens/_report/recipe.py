"""The command or the Python code that makes a report again."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from eigenlens import __version__
from eigenlens._engine.signs import conventional_signs
from eigenlens._pages.document import Code, Element, Paragraph
from eigenlens._summary.summary import Summary
from eigenlens._text import language, printable, say

_LONGEST_LIST = 500
_LONGEST_TEXT = 10_000
_WIDTH = 80


def recipe(
    summary: Summary, file_name: str, title: str | None, command: Sequence[str] | None
) -> Iterator[Element]:
    line = None if command is None else shell_line(_with_language(command), windows=os.name == "nt")
    place = "python" if line is None else "windows" if os.name == "nt" else "shell"
    yield Paragraph(say("report.recipe.text", version=__version__, run=say(f"report.recipe.{place}")))
    options = {"lang": language(), "title": title, "color": summary.color}
    yield Code(line or _python_code(summary, file_name, options))


def _with_language(command: Sequence[str]) -> Sequence[str]:
    """Another machine may have another locale."""
    end = command.index("--") if "--" in command else len(command)
    if any(word.partition("=")[0] == "--lang" for word in command[:end]):
        return command
    return [*command[:end], "--lang", language(), *command[end:]]


def shell_line(command: Sequence[str], *, windows: bool) -> str | None:
    """``None`` if a word holds a character that cannot be copied from a page into this shell."""
    text = "".join(command) if windows else "".join(command).replace("\n", "")
    if printable(text) != text:
        return None
    if not windows:
        return shlex.join(command)
    # The Command Prompt reads %NAME% as a variable even within quotes.
    return " ".join("^%".join(map(_for_windows, word.split("%"))) or '""' for word in command)


def _for_windows(word: str) -> str:
    """``subprocess.list2cmdline`` will not do: it leaves & | < > and ^ open to the shell."""
    if re.fullmatch(r"[\w./\\:=+-]*", word):
        return word
    # Backslashes before a quote are doubled, and so is a quote, which keeps the shell's count of them even.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def _python_code(summary: Summary, file_name: str, options: Mapping[str, object]) -> str:
    """What cannot be written out, such as a frame or a vector of weights, is left as a named variable."""
    made, rotation, lines, unwritten = summary.fit.call, summary.rotation, list[str](), list[str]()

    def written(name: str, value: object) -> str:
        if (literal := _literal(value)) is None:
            unwritten.append(name)
        return literal or name

    def call(function: str, first: Sequence[str], keywords: Mapping[str, object]) -> None:
        arguments = [*first, *(f"{name}={written(name, value)}" for name, value in keywords.items())]
        line = f"{function}({', '.join(arguments)})"
        lines.append(
            line
            if len(line) <= _WIDTH
            else "\n    ".join([f"{function}(", *(f"{a}," for a in arguments)]) + "\n)"
        )

    if made is None:
        written("result", None)
    else:
        subject = {"pca": "data", "pca_from_matrix": "matrix", "merge": "parts"}[made.function]
        data = written(subject, made.paths[0] if len(made.paths) == 1 else made.paths or None)
        if made.reading and made.function == "pca":
            call("data = eigenlens.read_table", [data], made.reading)
            data = "data"
        call(
            f"result = eigenlens.{made.function}", ["*parts" if subject == "parts" else data], made.arguments
        )
        if made.first is not None:
            call("result = result.first", [str(made.first)], {})
        if flipped := np.flatnonzero(conventional_signs(summary.fit.basis.vectors) < 0).tolist():
            call("result = result.flip", [repr(f"PC{j + 1}") for j in flipped], {})
    if rotation:
        normalize = {} if rotation.normalized else {"normalize": False}
        call("rotation = eigenlens.rotate", ["result", repr(rotation.rotation)], normalize)
    given = {name: value for name, value in options.items() if value is not None}
    call("eigenlens.write_report", ["rotation" if rotation else "result", repr(file_name)], given)
    remarks = [f"# {say('report.recipe.supply', names=unwritten)}"] if unwritten else []
    return "\n".join(["import eigenlens", "", *remarks, *lines])


def _literal(value: object) -> str | None:
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = value.item() if value.dtype.kind in "biufU" and not np.ma.is_masked(value) else None
    if isinstance(value, str | os.PathLike):
        return repr(str(value))
    if isinstance(value, int | float):
        return repr(value) if np.isfinite(float(value)) else None
    # A list would lose the labels of a vector, and the names of a frame.
    is_labelled = any(hasattr(value, name) for name in ("loc", "columns", "column_names"))
    if not isinstance(value, Collection) or is_labelled or len(value) > _LONGEST_LIST:
        return None
    items = [_literal(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    values = [_literal(item) for item in value.values()] if isinstance(value, Mapping) else []
    if None in items or None in values:
        return None
    text = (
        "{" + ", ".join(map("{}: {}".format, items, values)) + "}"
        if values
        else f"[{', '.join(map(str, items))}]"
    )
    return text if len(text) <= _LONGEST_TEXT else None
