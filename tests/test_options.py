"""Options print as a command and as Python that give the same result."""

import dataclasses
import inspect
import json

import pytest
from command_line import as_json, succeed
from numpy.testing import assert_allclose

import eigenlens
from eigenlens._options import AFTER_THE_FIT, READING, Options
from eigenlens._options.printing import as_command, as_python
from eigenlens._run.outcome import run
from eigenlens._text.remedies import remedy


def test_every_argument_is_an_option():
    functions = eigenlens.pca, eigenlens.pca_from_matrix, eigenlens.read_table
    arguments = {name for function in functions for name in list(inspect.signature(function).parameters)[1:]}
    fields = {field.name for field in dataclasses.fields(Options)}
    assert arguments - {"progress"} == fields - {"matrix", *AFTER_THE_FIT}
    assert set(READING) == set(list(inspect.signature(eigenlens.read_table).parameters)[1:])


@pytest.mark.parametrize(
    "options",
    [
        Options(scale="pareto", exclude=["a, b"], exclude_rows=["-r1", "r2"], na_values=[-9], n_components=2),
        Options(log=True, column_weights={"a, b": 4, "c": 0.5}, flip=["PC2"], supplementary="d"),
        Options(prepare=["total:100", "sqrt"], n_components=2, rotate="promax", normalize=False, clusters=2),
        Options(scale=True, rotate="varimax", clusters="auto"),
    ],
)
def test_the_command_and_the_code_repeat_a_run(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = eigenlens.example("exams").set_axis(["a, b", "c", "d", "e"], axis=1)
    table.set_axis(["-r1", *(f"r{i}" for i in range(2, 31))]).to_csv("-t.csv")
    loadings, names = run("-t.csv", options).fit.basis.loadings, {}
    assert_allclose(
        json.loads(succeed(*as_command(["-t.csv"], options)[1:], "--json").out)["loadings"], loadings
    )
    exec(as_python(["-t.csv"], options), names)
    assert_allclose(names["result"].loadings, loadings)
    assert ("rotation" in names, "clusters" in names) == (bool(options.rotate), bool(options.clusters))


def test_a_remedy_can_take_options_back():
    replacing = remedy("", prepare=["total"], unset=["prepare", "log1p"])
    assert Options(log1p=True, prepare="sqrt", scale=True).mended(replacing).given() == {
        "prepare": ["total"],
        "scale": True,
    }


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--robust -k 2 --scale --unset robust,k", "--scale"),
        ("-k2 --variance=0.9 --unset=n-components", "--variance 0.9"),
        ("--prepare sqrt --prepare total --unset prepare --prepare log", "--prepare log"),
        ("--pareto --unset scale", ""),
        ("--pareto --scale", "--scale"),
        ("--scale --pareto", "--pareto"),
        ("--na-values --unset --scale", "--scale"),
        ("--unset scale --scale", "--scale"),
    ],
)
def test_the_command_takes_back_the_options_before_unset(typed, meant, tmp_path):
    eigenlens.example("exams").to_csv(path := tmp_path / "marks.csv")
    assert as_json(path, *typed.split()) == as_json(path, *meant.split())
