import json
from pathlib import Path

import matplotlib.pyplot as plt

NOTEBOOK = Path(__file__).parents[2] / "docs" / "exams.ipynb"


def test_the_notebook_is_stored_clean_and_runs(tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    cells = [cell for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] or cell["execution_count"] for cell in cells)
    names, shown = {}, []
    for cell in cells:
        *statements, last = cell["source"]
        exec("".join(statements), names)
        shown.append(repr(eval(last, names)))
        plt.close("all")
    assert "Row “Student 3”" in shown[-2]
    assert "Exam marks" in (tmp_path / "exams.html").read_text("utf-8")
