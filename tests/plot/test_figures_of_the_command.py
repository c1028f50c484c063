"""The figures that the command writes."""

import pytest
from command_line import refusal_code, run, succeed

from eigenlens import example, pca


@pytest.fixture(autouse=True)
def _exams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example("exams").to_csv("exams.csv")
    pca("exams.csv", 2).save("model.json")


@pytest.mark.slow
def test_new_rows_get_a_control_chart_beside_their_scores(tmp_path):
    outcome = succeed(
        "transform", "model.json", "-", "--outliers", "--figures", "f", stdin=example("exams")[:9].to_csv()
    )
    assert len(outcome.out.splitlines()) == 10
    assert sorted(path.name for path in (tmp_path / "f").iterdir()) == ["control.png", "control.svg"]
    assert "Student 9" in (tmp_path / "f" / "control.svg").read_text("utf-8")


def test_the_chart_needs_outliers():
    outcome = run("transform", "model.json", "exams.csv", "--figures", "f")
    assert (outcome.status, "--outliers" in outcome.err) == (2, True)


@pytest.mark.parametrize(("plane", "key"), [("3,4", "model.no_such_component"), ("1", "plot.two_components")])
def test_a_bad_plane_costs_no_file(plane, key, tmp_path):
    outputs = "--scores", "s.csv", "--figures", "f"
    assert refusal_code("analyze", "exams.csv", "-k", 3, *outputs, "--components", plane) == key
    assert sorted(path.name for path in tmp_path.iterdir()) == ["exams.csv", "model.json"]
