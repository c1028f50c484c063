"""The code that a report prints does make that report."""

import html
import re
import subprocess
import sys

import numpy as np
import pytest

import eigenlens
from eigenlens._options.printing import shell_line
from eigenlens._text import speaking
from eigenlens._views.report.report import write_page
from eigenlens._views.summary.summary import Summary


def code_in(path):
    code = re.search(r"(?s)<code>(.*?)</code>", path.read_text("utf-8"))[1]
    return html.unescape(re.sub("<[^>]*>", "", code))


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
    assert re.search("(?m)^# .*: data, weights$", code_in(page))
    assert "result = eigenlens.pca(data, weights=weights)\n" in code_in(page)
    assert str(tmp_path) not in page.read_text("utf-8")


def test_the_python_code_repeats_a_shortened_rotated_fit_with_a_mapping(
    marks, tmp_path, monkeypatch, undrawn
):
    monkeypatch.chdir(tmp_path)
    marks.to_csv("m.csv", index_label="name")
    result = eigenlens.pca("m.csv", log="数学", column_weights={"国語": 2.5}).first(2).flip(1)
    eigenlens.write_report(
        eigenlens.rotate(result, "promax", normalize=False), "page.html", color=list("xxxyyy")
    )
    page = tmp_path / "page.html"
    first, code = page.read_bytes(), code_in(page)
    page.unlink()
    exec(code, {})
    assert page.read_bytes() == first


@pytest.mark.parametrize("function", ["pca_from_matrix", "merge", "load"])
def test_the_python_code_repeats_a_result_without_rows(marks, tmp_path, monkeypatch, undrawn, function):
    monkeypatch.chdir(tmp_path)
    eigenlens.pca(marks, 2).save("m.json")
    given = {"matrix": marks.cov(), "parts": [eigenlens.pca(marks[:4]), marks[4:]]}
    result = {
        "pca_from_matrix": lambda: eigenlens.pca_from_matrix(given["matrix"], 2, n_rows=6),
        "merge": lambda: eigenlens.merge(*given["parts"], n_components=2),
        "load": lambda: given.setdefault("result", eigenlens.load("m.json")),
    }[function]()
    eigenlens.write_report(result, page := tmp_path / "page.html")
    first, code = page.read_bytes(), code_in(page)
    page.unlink()
    exec(code, given)
    assert page.read_bytes() == first


@pytest.mark.skipif(sys.platform == "win32", reason="the quoting is that of a POSIX shell")
def test_a_shell_reads_the_command_as_it_was_typed(marks, tmp_path, undrawn):
    words = ["my <marks>.csv", "--exclude", "$a; b", "two\nlines", "it's", ""]
    with speaking("ja"):
        write_page(
            Summary.of(eigenlens.pca(marks), ""), tmp_path / "page.html", command=["eigenlens", *words]
        )
    script = 'eigenlens() { printf "%s|" "$@"; }\n' + code_in(tmp_path / "page.html")
    assert subprocess.check_output(["sh", "-c", script], text=True).split("|") == [*words, "--lang", "ja", ""]


def test_a_command_that_cannot_be_copied_gives_way_to_python(marks, tmp_path, undrawn):
    result = eigenlens.pca(marks.assign(**{"a\rb": 1}), exclude="a\rb")
    write_page(Summary.of(result, ""), tmp_path / "page.html", command=["eigenlens", "--exclude", "a\rb"])
    assert r"exclude='a\rb'" in code_in(tmp_path / "page.html")


@pytest.mark.parametrize(
    ("word", "written"),  # by Microsoft's "Parsing C command-line arguments" and the help of cmd.exe
    [
        (r"C:\データ\a.csv", r"C:\データ\a.csv"),
        ("R&D.csv", '"R&D.csv"'),
        ("a|b<c>(d)^,e", '"a|b<c>(d)^,e"'),
        ("my folder\\", '"my folder\\\\"'),
        ('5" & up', '"5"" & up"'),
        ("fat %PATH%", '"fat "^%PATH^%'),
        ("", '""'),
    ],
)
def test_a_word_is_quoted_for_the_command_prompt(word, written):
    assert shell_line(["eigenlens", word], windows=True) == f"eigenlens {written}"


def test_the_reading_options_of_several_files_are_repeated(marks, tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    for name in "a.csv", "b.csv":
        marks.to_csv(name, index_label="name")
    eigenlens.write_report(eigenlens.pca(eigenlens.read_table(["a.csv", "b.csv"], na_values=-9)), "page.html")
    assert "read_table(['a.csv', 'b.csv'], na_values=['-9'])" in code_in(tmp_path / "page.html")
