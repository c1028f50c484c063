"""The commands that write figures and pages. What these show is tested with the figures and the report."""

import re
from pathlib import Path

import numpy as np
import pytest
from command_line import refusal, succeed

import eigenlens


@pytest.mark.slow
def test_demo_analyses_the_penguins_and_prints_the_path_of_its_report(folder, undrawn):
    outcome = succeed("demo")
    correlations = eigenlens.example("penguins").filter(regex="_mm|_g").corr()
    assert f"{np.linalg.eigvalsh(correlations)[-1]:.4f}" in outcome.out
    report = Path(outcome.out.splitlines()[-1])
    assert report.samefile(folder / "eigenlens-demo.html")
    assert "Gentoo" in report.read_text("utf-8")
    assert outcome.err == ""


@pytest.mark.slow
def test_a_report_states_the_command_that_made_it(text_of, undrawn):
    outcome = succeed("analyze", "exams.csv", "--scale", "--report", "r.html", "--lang", "ja")
    page = text_of(Path("r.html"))
    assert "eigenlens analyze exams.csv --scale --report r.html --lang ja" in page
    assert re.search("[ぁ-ん]", page)
    assert "r.html" in outcome.err


@pytest.mark.slow
def test_figures_go_into_a_new_folder_and_those_left_out_are_explained():
    outcome = succeed("analyze", "exams.csv", "-k", 1, "--figures", "new/figures")
    assert {"scree.svg", "scree.png"} <= {path.name for path in Path("new/figures").iterdir()}
    assert "biplot" in outcome.err


@pytest.mark.slow
def test_explain_prints_the_lesson_or_writes_a_page(undrawn):
    arguments = ["explain", "exams.csv", "--row", "Student 7", "--variable", "理科", "--component", "PC2"]
    loading = eigenlens.pca("exams.csv").loadings.loc["理科", "PC2"]
    assert all(part in succeed(*arguments).out for part in ["Student 7", f"{abs(loading):.4f}"])
    assert succeed(*arguments, "-o", "lesson.html").out == ""
    assert "<math" in Path("lesson.html").read_text("utf-8")


def test_explain_refuses_a_row_that_is_not_there():
    assert refusal("explain", "exams.csv", "--row", "Student 99").says("fit.no_such_row", label="Student 99")
