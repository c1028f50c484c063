"""Write what the program now prints into the first analyses and the notebooks.

Run it after a change of wording: uv run --with nbclient --with ipykernel docs/refresh_outputs.py
"""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(\n```text\n.*?^```\n)?", re.MULTILINE | re.DOTALL)
PROGRAMS = {"python": [sys.executable], "eigenlens": [sys.executable, "-m", "eigenlens"]}
SETTINGS = {"LC_MESSAGES": "C", "LC_ALL": "", "COLUMNS": "80", "PYTHONUTF8": "1"}


def with_outputs(page: str) -> str:
    """The page after its examples were run in the current folder. A text block after one is its output."""
    names: dict[str, object] = {}

    def run(example: re.Match[str]) -> str:
        kind, code, shown = example.groups()
        if kind == "sh":
            program, *arguments = shlex.split(code)
            command = [*PROGRAMS[program], *arguments]
            printed = subprocess.check_output(command, env=os.environ | SETTINGS, encoding="utf-8")
        else:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(code, names)
            printed = output.getvalue()
        return f"```{kind}\n{code}```\n\n```text\n{printed.rstrip()}\n```\n" if shown else example[0]

    return EXAMPLE.sub(run, page)


def refresh_notebook(path: Path) -> None:
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, record_timing=False).execute(env=os.environ | SETTINGS)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A stored lesson is shown without its styles and its script, so its text reads better.
            if "<article" in output.get("data", {}).get("text/html", ""):
                del output.data["text/html"]
    nbformat.write(notebook, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for path in DOCS.glob("first-analysis*.md"):
            path.write_text(with_outputs(path.read_text("utf-8")), "utf-8")
        for path in DOCS.glob("*.ipynb"):
            refresh_notebook(path)
