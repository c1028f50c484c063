"""Options as the command, or as the Python code, that gives the same result."""

import os
import re
import shlex
import sys
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from eigenlens._options import AFTER_THE_FIT, READING, Options, defaults_of
from eigenlens._text import printable, say
from eigenlens._text.remedies import Remedy, as_arguments

_LONGEST_LIST, _LETTERS_PER_ITEM = 500, 20
_WIDTH = 80


def as_command(paths: Sequence[str], options: Options) -> list[str]:
    """The words of the command.

    >>> as_command(["marks.csv"], Options(scale=True, exclude=["id", "total"]))
    ['eigenlens', 'analyze', 'marks.csv', '--exclude', 'id,total', '--scale']
    """
    files = [f".{os.sep}{path}" if path.startswith("-") and path != "-" else path for path in paths]
    return ["eigenlens", "analyze", *files, *as_arguments(options.given())]


def as_python(paths: Sequence[str], options: Options) -> str:
    """The code that leaves the analysis in ``result``.

    >>> print(as_python(["marks.csv"], Options(sheet=2, scale=True)))
    import eigenlens
    <BLANKLINE>
    data = eigenlens.read_table('marks.csv', sheet=2)
    result = eigenlens.pca(data, scale=True)
    """
    script = Script(in_full=True)
    script.fit("pca_from_matrix" if options.matrix else "pca", paths, options.for_the_fit())
    own_flips, rotated_flips = options.flips()
    if own_flips:
        script.call("result = result.flip", [*map(repr, own_flips)])
    if options.rotate:
        script.rotate(options.rotate, normalize=options.normalize)
    if rotated_flips:
        script.call("rotation = rotation.flip", [*map(repr, rotated_flips)])
    if options.clusters:
        count = [] if options.clusters == "auto" else [repr(options.clusters)]
        script.call("clusters = eigenlens.cluster", ["rotation" if options.rotate else "result", *count])
    return script.text()


def as_keywords(remedy: Remedy) -> str:
    """The arguments that the remedy sets in a call.

    >>> as_keywords(Remedy("", (), {"unset": ["robust"], "n_components": 2}))
    'robust=False, n_components=2'
    """
    changes = dict(remedy.changes)
    changes = defaults_of(changes.pop("unset", ())) | changes
    return ", ".join(f"{name}={value!r}" for name, value in changes.items())


class Script:
    """Python code, a call at a time. What cannot be written out, such as a frame, is left as a variable."""

    def __init__(self, *, in_full: bool = False) -> None:
        """Unless ``in_full``, a very long list is left as a variable too."""
        self._longest = sys.maxsize if in_full else _LONGEST_LIST
        self._lines: list[str] = []
        self._unwritten: list[str] = []

    def value(self, name: str, value: object) -> str:
        """``value`` as code, or else ``name``, which the reader is then asked to supply."""
        literal = _literal(value, self._longest)
        if literal is None:
            self._unwritten.append(name)
        return literal or name

    def call(self, function: str, first: Sequence[str], keywords: Mapping[str, object] | None = None) -> None:
        arguments = [
            *first,
            *(f"{name}={self.value(name, value)}" for name, value in (keywords or {}).items()),
        ]
        line = f"{function}({', '.join(arguments)})"
        if len(line) > _WIDTH:
            line = "\n    ".join([f"{function}(", *(f"{each}," for each in arguments)]) + "\n)"
        self._lines.append(line)

    def fit(self, function: str, paths: Sequence[str], options: Options) -> None:
        subject = {"pca": "data", "pca_from_matrix": "matrix", "merge": "parts"}[function]
        data = self.value(subject, paths[0] if len(paths) == 1 else paths or None)
        reading = options.given(READING) if paths else {}
        if reading:
            self.call("data = eigenlens.read_table", [data], reading)
            data = "data"
        elsewhere = {*reading, *AFTER_THE_FIT, "matrix"}
        arguments = {name: value for name, value in options.given().items() if name not in elsewhere}
        self.call(f"result = eigenlens.{function}", ["*parts" if subject == "parts" else data], arguments)

    def rotate(self, method: str, *, normalize: bool) -> None:
        self.call(
            "rotation = eigenlens.rotate", ["result", repr(method)], {} if normalize else {"normalize": False}
        )

    def text(self) -> str:
        remarks = [f"# {say('common.supply', names=self._unwritten)}"] if self._unwritten else []
        return "\n".join(["import eigenlens", "", *remarks, *self._lines])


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


def _literal(value: object, longest: int) -> str | None:
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = value.item() if value.dtype.kind in "biufU" and not np.ma.is_masked(value) else None
    if isinstance(value, str | os.PathLike):
        return repr(str(value))
    if isinstance(value, int | float):
        return repr(value) if np.isfinite(float(value)) else None
    # A list would lose the labels of a vector, and the names of a frame.
    is_labelled = any(hasattr(value, name) for name in ("loc", "columns", "column_names"))
    if not isinstance(value, Collection) or is_labelled or len(value) > longest:
        return None
    items = [
        _literal(item, longest) for item in (sorted(value, key=str) if isinstance(value, set) else value)
    ]
    values = [_literal(item, longest) for item in value.values()] if isinstance(value, Mapping) else []
    if None in items or None in values:
        return None
    text = (
        "{" + ", ".join(map("{}: {}".format, items, values)) + "}"
        if values
        else f"[{', '.join(map(str, items))}]"
    )
    return text if len(text) <= longest * _LETTERS_PER_ITEM else None
