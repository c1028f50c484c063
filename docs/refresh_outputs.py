"""Write what the program now prints and draws into the manual and the notebooks.

Run it after a change of wording: ``make outputs``. Name pages to refresh only those.

A page's ``python`` and ``sh`` blocks are run in order, and a ``text`` block after one is its output.
One that ends in a line "…" is an excerpt: the paragraph of the output that begins with the same words.
A PNG file that an example saves is kept in docs/images if the manual shows a picture of that name.
"""

import contextlib
import io
import os
import re
import shlex
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
from PIL import Image

from eigenlens import AnalysisWarning
from eigenlens._cli.app import run as run_command

DOCS = Path(__file__).resolve().parent
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
SETTINGS = {"LC_MESSAGES": "C", "LC_ALL": "", "COLUMNS": "96", "PYTHONUTF8": "1"}


def with_outputs(page: str) -> str:
    """The page after its examples were run in the current folder."""
    names: dict[str, object] = {}

    def run(example: re.Match[str]) -> str:
        kind, code, shown = example.groups()
        with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
            if kind == "python":
                exec(code, names)
            else:
                for line in code.replace("\\\n", "").splitlines():
                    _run_line(line, output)
        plt.close("all")
        if shown is None:
            return example[0]
        return f"```{kind}\n{code}```\n\n```text\n{_as_shown(output.getvalue(), shown)}\n```\n"

    with mock.patch.dict(os.environ, SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore", AnalysisWarning)
        return EXAMPLE.sub(run, page)


def _run_line(line: str, output: io.StringIO) -> None:
    match shlex.split(line):
        case ["python", "-c", code]:
            exec(code, {})
        case ["eigenlens", *arguments]:
            if run_command(arguments):
                raise RuntimeError(f"{line} failed: {output.getvalue()}")
        case _:
            raise ValueError(f"Put a command that cannot be run in a console block: {line}")


def _as_shown(printed: str, shown: str) -> str:
    if not shown.endswith("\n…\n"):
        return printed.rstrip()
    start = " ".join(shown.splitlines()[0].split()[:2])
    return next(paragraph for paragraph in printed.split("\n\n") if paragraph.startswith(start)) + "\n…"


def refresh_page(path: Path) -> None:
    with plt.rc_context({"savefig.dpi": 130}):
        path.write_text(with_outputs(path.read_text("utf-8")), "utf-8")
    manual = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    for picture in Path().glob("*.png"):
        if f"(images/{picture})" in manual:
            # A palette makes the file a third of the size.
            small = Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
            small.save(DOCS / "images" / picture, optimize=True)


def refresh_notebook(path: Path) -> None:
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, 4)
    inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    NotebookClient(notebook, record_timing=False).execute(env=os.environ | SETTINGS | inline)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A stored lesson is shown without its styles and its script, so its text reads better.
            if "<article" in output.get("data", {}).get("text/html", ""):
                del output.data["text/html"]
    nbformat.write(notebook, path)


if __name__ == "__main__":
    plt.switch_backend("agg")
    for path in [Path(name).resolve() for name in sys.argv[1:]] or [
        *DOCS.glob("*.md"),
        *DOCS.glob("*.ipynb"),
    ]:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            (refresh_page if path.suffix == ".md" else refresh_notebook)(path)
