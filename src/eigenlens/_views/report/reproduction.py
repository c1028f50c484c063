"""The command or the Python code that makes a report again."""

import os
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from eigenlens import __version__
from eigenlens._engine.signs import conventional_signs
from eigenlens._options.printing import Script, shell_line
from eigenlens._text import language, say
from eigenlens._views.pages.document import Code, Element, Paragraph
from eigenlens._views.summary.summary import Summary


def reproduction(
    summary: Summary, file_name: str, title: str | None, command: Sequence[str] | None
) -> Iterator[Element]:
    line = None if command is None else shell_line(_with_language(command), windows=os.name == "nt")
    place = "python" if line is None else "windows" if os.name == "nt" else "shell"
    yield Paragraph(
        say("report.reproduction.text", version=__version__, run=say(f"report.reproduction.{place}"))
    )
    options = {"lang": language(), "title": title, "color": summary.color}
    yield Code(line or _python_code(summary, file_name, options))


def _with_language(command: Sequence[str]) -> Sequence[str]:
    """Another machine may have another locale."""
    end = command.index("--") if "--" in command else len(command)
    if any(word.partition("=")[0] == "--lang" for word in command[:end]):
        return command
    return [*command[:end], "--lang", language(), *command[end:]]


def _python_code(summary: Summary, file_name: str, options: Mapping[str, object]) -> str:
    """What cannot be written out, such as a frame or a vector of weights, is left as a named variable."""
    made, rotation, script = summary.fit.call, summary.rotation, Script()
    if made is None:
        script.value("result", None)
    else:
        script.fit(made.function, made.paths, made.options)
        if made.first is not None:
            script.call("result = result.first", [str(made.first)])
        if flipped := np.flatnonzero(conventional_signs(summary.fit.basis.vectors) < 0).tolist():
            script.call("result = result.flip", [repr(f"PC{j + 1}") for j in flipped])
    if rotation:
        script.rotate(str(rotation.rotation), normalize=rotation.normalized)
    given = {name: value for name, value in options.items() if value is not None}
    script.call("eigenlens.write_report", ["rotation" if rotation else "result", repr(file_name)], given)
    return script.text()
