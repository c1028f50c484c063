"""The code that a report prints does make that report."""

import html
import re
import shlex
import sys

import numpy as np
import pytest

import eigenlens
from eigenlens._report.report import write_page


def code_in(path):
    return html.unescape(re.search(r"(?s)<code>(.*?)</code>", path.read_text("utf-8"))[1])


def test_the_python_code_repeats_a_fit_of_a_file(marks, tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    marks.replace(10, -9).to_csv("it's.csv", index_label="name")
    table = eigenlens.read_table("it's.csv", na_values=-9)
    result = eigenlens.pca(table, np.int64(2), scale=True, columns=marks.columns[:3], exclude_rows={"A"})
    eigenlens.write_report(result.flip(2), "page.html", title='"Marks"', lang="ja")
    page = tmp_path / "page.html"
    first, code = page.read_bytes(), code_in(page)
    page.unlink()
    exec(code, {})
    assert page.read_bytes() == first


def test_what_cannot_be_written_out_is_asked_for(marks, tmp_path, undrawn):
    weights, page = marks["数学"], tmp_path / "page.html"
    eigenlens.write_report(eigenlens.pca(marks, weights=weights), page)
    assert "# Set as in the original analysis: data, weights\n" in code_in(page)
    assert "result = eigenlens.pca(data, weights=weights)\n" in code_in(page)
    assert str(tmp_path) not in page.read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="the quoting is that of a POSIX shell")
def test_a_command_is_quoted_for_the_shell(marks, tmp_path, undrawn):
    command = ["eigenlens", "analyze", "my <marks>.csv", "--exclude", "$a; b"]
    write_page(eigenlens.pca(marks), tmp_path / "page.html", command=command)
    assert shlex.split(code_in(tmp_path / "page.html")) == command


def test_the_reading_options_of_several_files_are_repeated(marks, tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    for name in "a.csv", "b.csv":
        marks.to_csv(name, index_label="name")
    eigenlens.write_report(eigenlens.pca(eigenlens.read_table(["a.csv", "b.csv"], na_values=-9)), "page.html")
    assert "read_table(['a.csv', 'b.csv'], na_values=['-9'])" in code_in(tmp_path / "page.html")
