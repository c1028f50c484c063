"""The notebooks run, and are stored with their outputs, which `make outputs` refreshes."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

DOCS = Path(__file__).parents[2] / "docs"

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "title"), [("exams.ipynb", "Exam marks"), ("exams.ja.ipynb", "4 教科の成績")]
)
def test_a_notebook_runs_and_is_stored_with_its_outputs(name, title, tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "")  # so that the language which a notebook sets is undone afterwards
    plt.switch_backend("agg")
    cells = [cell for cell in json.loads((DOCS / name).read_text("utf-8"))["cells"] if "outputs" in cell]
    names, shown = {}, []
    for cell in cells:
        *statements, last = cell["source"]
        exec("".join(statements), names)
        value = eval(last, names)
        shown.append(repr(value))
        plt.close("all")
        kinds = {output["output_type"] for output in cell["outputs"]}
        assert ("execute_result" in kinds) == (value is not None)
        assert kinds <= {"execute_result", "display_data"}
    assert any("Student 3" in text for text in shown)
    assert title in (tmp_path / "exams.html").read_text("utf-8")
