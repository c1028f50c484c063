"""The command or the Python code that makes a report again."""

import os
import shlex
import subprocess
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._engine.signs import conventional_signs
from eigenlens._model import fit_of
from eigenlens._text import printable, say

_LONGEST_LIST = 500
_LONGEST_TEXT = 10_000
_WIDTH = 80


def shell_line(command: Sequence[str]) -> str:
    return printable(subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command))


def python_code(result: Analysis, file_name: str, options: Mapping[str, object]) -> str:
    """What cannot be written out, such as a frame or a vector of weights, is left as a named variable."""
    schema, unwritten = fit_of(result).rows().reader.schema, list[str]()

    def written(name: str, value: object) -> str:
        if (literal := _literal(value)) is None:
            unwritten.append(name)
        return literal or name

    def call(function: str, first: Sequence[str], keywords: Mapping[str, object]) -> str:
        arguments = [*first, *(f"{name}={written(name, value)}" for name, value in keywords.items())]
        line = f"{function}({', '.join(arguments)})"
        return (
            line
            if len(line) <= _WIDTH
            else "\n    ".join([f"{function}(", *(f"{a}," for a in arguments)]) + "\n)"
        )

    paths, lines = schema.paths, []
    data = written("data", paths[0] if len(paths) == 1 else paths or None)
    if schema.options:
        lines.append(call("data = eigenlens.read_table", [data], schema.options))
        data = "data"
    arguments = made.arguments if (made := fit_of(result).call) else {}
    lines.append(call("result = eigenlens.pca", [data], arguments))
    if flipped := np.flatnonzero(conventional_signs(fit_of(result).basis.vectors) < 0).tolist():
        lines.append(call("result = result.flip", [repr(f"PC{j + 1}") for j in flipped], {}))
    given = {name: value for name, value in options.items() if value is not None}
    lines.append(call("eigenlens.write_report", ["result", repr(file_name)], given))
    remarks = [f"# {say('report.recipe.supply', names=unwritten)}"] if unwritten else []
    return "\n".join(["import eigenlens", "", *remarks, *lines])


def _literal(value: object) -> str | None:
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    if isinstance(value, str):
        return repr(str(value))
    if isinstance(value, int | float):
        return repr(value) if np.isfinite(float(value)) else None
    # A labelled vector is matched to the rows by its labels, which a list would lose.
    if isinstance(value, Collection) and len(value) <= _LONGEST_LIST and not hasattr(value, "loc"):
        items = [_literal(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
        text = f"[{', '.join(filter(None, items))}]"
        return None if None in items or len(text) > _LONGEST_TEXT else text
    return None
