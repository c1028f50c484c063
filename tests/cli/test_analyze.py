"""Expected values are NumPy's eigenvalues of the covariance or correlation matrix."""

import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import as_json, refusal, run, succeed
from numpy.testing import assert_allclose

import eigenlens
from eigenlens._cli.lists import split_marks, split_names
from eigenlens._cli.parser import application

EXAMS = eigenlens.example("exams")


def eigenvalues(matrix):
    return np.linalg.eigvalsh(matrix)[::-1]


def test_json_holds_the_analysis():
    found = as_json("exams.csv", "--scale", "-k", 2)
    expected = eigenvalues(EXAMS.corr())[:2]
    assert_allclose(found["eigenvalues"], expected)
    assert_allclose(found["share"], expected / 4)
    assert_allclose(found["cumulative_share"], np.cumsum(expected) / 4)
    scores = (EXAMS - EXAMS.mean()) / EXAMS.std() @ np.array(found["eigenvectors"])
    assert_allclose(found["loadings"], np.corrcoef(EXAMS.T, scores.T)[:4, 4:])
    assert (found["n_rows"], found["matrix"], found["components"]) == (30, "correlation", ["PC1", "PC2"])
    assert found["variables"] == list(EXAMS)
    assert found["notes"][1] | {"message": ""} == {
        "code": "label-column",
        "level": "info",
        "message": "",
        "subjects": ["student"],
        "remedies": [],
    }


def test_a_blank_is_null_and_a_warning_also_goes_to_standard_error():
    outcome = succeed("analyze", "-", "-k", 2, "--json", stdin=EXAMS.assign(fee=5).to_csv())
    assert "[null, null]" in outcome.out
    assert list(outcome.said["notes.constant"]["columns"]) == ["fee"]
    assert outcome.err.count("\n") == 1


def test_several_files_are_one_table():
    EXAMS[:10].to_csv("a.csv")
    EXAMS[10:].iloc[:, ::-1].to_csv("b.csv")
    assert_allclose(as_json("a.csv", "b.csv")["eigenvalues"], eigenvalues(EXAMS.cov()))


@pytest.mark.parametrize("command", ["analyze", "explain"])
def test_every_argument_of_pca_and_read_table_is_an_option(command):
    flags = {flag for each in application().commands[command].params for flag in each.opts}
    for function in eigenlens.pca, eigenlens.read_table:
        names = list(inspect.signature(function).parameters)[1:]
        assert {"--" + name.replace("_", "-") for name in names} <= flags


def test_selection_options_reach_the_fit():
    EXAMS.assign(times=np.arange(30) % 3 + 1).to_csv("weighted.csv")
    found = as_json(
        *("weighted.csv", "--columns", "国語..社会", "--exclude", "数学", "--weights", "times"),
        *("--exclude-rows", "Student 1,Student 2", "--supplementary-rows", "Student 3", "--solver", "qr"),
    )
    expected = np.cov(EXAMS.drop(columns="数学")[3:].T, fweights=np.arange(3, 30) % 3 + 1)
    assert_allclose(found["eigenvalues"], eigenvalues(expected))
    assert found["solver"] == "qr"


def test_reading_options_reach_the_reader():
    Path("odd.txt").write_text("größe|b\n1,5|2\n-9,5|1\n3,5|7\n4,5|3\n", "cp1252")
    found = as_json(
        *("odd.txt", "--encoding", "cp1252", "--separator", "|", "--decimal", ",", "--header", 1),
        *("--na-values=-9,5", "--missing", "drop"),
    )
    assert found["variables"] == ["größe", "b"]
    assert_allclose(found["eigenvalues"], eigenvalues(np.cov([[1.5, 3.5, 4.5], [2, 7, 3]])))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["a,b", "c"], ["a", "b", "c"]),
        (["a, b,"], ["a", "b"]),
        (["a、b"], ["a", "b"]),
        (["c,d"], ["c,d"]),
        (["a,e, f,b"], ["a", "e, f", "b"]),
        (["c,d,g"], ["c", "d,g"]),
        (["a,typo"], ["a", "typo"]),
        ([","], [","]),
    ],
)
def test_a_list_is_cut_only_at_commas_outside_names(values, expected):
    assert split_names(values, lambda _: {"a", "b", "c", "d", "c,d", "d,g", "e, f"}) == expected


def test_marks_for_missing_values_are_cut_unless_the_comma_is_decimal():
    assert split_marks(["-99,999"], None) == ["-99", "999"]
    assert split_marks(["-99,9"], ",") == ["-99,9"]
    assert "refused, twice" in split_marks(["refused, twice"], None)


def test_names_and_labels_that_hold_commas():
    table = EXAMS.set_axis(["a, mm", "b", "c, mm", "d"], axis=1).rename({"Student 1": "Korea, Rep."})
    table.to_csv("commas.csv")
    found = as_json("commas.csv", "--columns", "a, mm..c, mm,d", "--exclude-rows", "Student 2,Korea, Rep.")
    assert_allclose(found["eigenvalues"], eigenvalues(table[2:].cov()))
    assert as_json("commas.csv", "--exclude", "c, mm")["variables"] == ["a, mm", "b", "d"]


@pytest.mark.parametrize(
    ("arguments", "key", "values"),
    [
        ("absent.csv", "common.cannot_read", {"path": "absent.csv"}),
        ("penguins.csv --exclude sex,body_mass", "common.did_you_mean", {"name": "body_mass_g"}),
        ("exams.csv --exclude-rows Student1,Student99", "fit.no_such_row", {"label": "Student99"}),
        ("exams.csv -k 0.9", "fit.count_is_a_share", {"value": 0.9}),
        ("exams.csv -k 5", "fit.too_many_components", {"most": 4}),
        ("exams.csv -k 2 --variance 0.9", "fit.count_and_variance", {}),
        ("exams.csv -k 1 --rotate varimax", "stats.rotate_needs_two", {}),
        ("penguins.csv --report r.html --color specie", "common.did_you_mean", {"name": "species"}),
        ("penguins.csv --missing error", "fit.gap_refused", {"place": "penguins.csv, line 5"}),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(arguments, key, values, folder):
    outcome = refusal("analyze", *arguments.split(), "--save", "m.json", "--scores", "s.csv")
    assert outcome.says(key, **values), outcome.said
    assert {path.name for path in folder.iterdir()} == {"exams.csv", "penguins.csv"}


@pytest.mark.parametrize(
    ("arguments", "key", "values"),
    [
        ("analyze exams.csv -k two", "cli.usage.count", {"value": "two"}),
        ("analyze exams.csv --missing fill", "cli.usage.one_of", {"option": "--missing"}),
        ("analyze exams.csv --header 1.5", "cli.usage.whole", {"option": "--header"}),
        ("analyze exams.csv --scores", "cli.usage.wrong_use", {"option": "--scores"}),
        ("analyze exams.csv --unset", "cli.usage.wrong_use", {"option": "--unset"}),
        ("analyze exams.csv --unset robsut", "common.did_you_mean", {"name": "robust"}),
        ("analyze", "cli.usage.missing", {"name": "FILE"}),
        ("analyse exams.csv", "common.did_you_mean", {"name": "analyze"}),
    ],
)
def test_bad_usage_has_status_2(arguments, key, values):
    outcome = run(*arguments.split())
    assert outcome.status == 2
    assert outcome.says(key, **values), outcome.said


@pytest.mark.parametrize("name", ["s.csv", "s.xlsx", "s.parquet"])
def test_scores_start_with_the_labels(name):
    found = as_json("exams.csv", "-k", 2, "--scores", name)
    read = {"s.csv": pd.read_csv, "s.xlsx": pd.read_excel, "s.parquet": pd.read_parquet}[name]
    scores = read(name)
    assert list(scores) == ["student", "PC1", "PC2"]
    assert list(scores["student"]) == list(EXAMS.index)
    assert_allclose(scores[["PC1", "PC2"]], (EXAMS - EXAMS.mean()) @ np.array(found["eigenvectors"]))


@pytest.mark.slow
def test_tables_hold_what_the_library_gives():
    succeed("analyze", "penguins.csv", "--scale", "--supplementary", "species", "--tables", "t.xlsx")
    book = pd.read_excel("t.xlsx", sheet_name=None, index_col=0)
    result = eigenlens.pca("penguins.csv", scale=True, supplementary="species")
    for sheet, table in {
        "Variance": result.variance_table,
        "Loadings": result.loadings,
        "Correlation matrix": result.covariance,
        "Scores": result.scores,
        "Row cos2": result.row_cos2,
    }.items():
        assert_allclose(book[sheet], table, atol=1e-12)
    assert list(book["Category means"].iloc[:, 0]) == ["Adelie", "Chinstrap", "Gentoo"]
    assert "rows-dropped" in set(book["Notes"]["code"])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["varimax", "promax"])
def test_a_rotation_is_added_to_every_output(method):
    arguments = ["exams.csv", "--scale", "-k", 2, "--rotate", method]
    found = as_json(*arguments, "--scores", "s.csv", "--tables", "t.xlsx")
    rotated = eigenlens.rotate(eigenlens.pca(EXAMS, 2, scale=True), method)
    for key in "loadings", "structure", "correlations", "variance":
        assert_allclose(found["rotation"][key], getattr(rotated, key), atol=1e-9)
    scores = pd.read_csv("s.csv", index_col=0)
    assert list(scores) == ["PC1", "PC2", "RC1", "RC2"]
    assert_allclose(scores[["RC1", "RC2"]], rotated.scores, atol=1e-9)
    assert_allclose(pd.read_excel("t.xlsx", "Rotated loadings", index_col=0), rotated.loadings, atol=1e-9)
    assert f"{rotated.loadings.iloc[0].max():.3f}*" in succeed("analyze", *arguments).out
    assert "rotation" not in as_json("exams.csv")


def test_a_file_alone_means_analyze():
    assert succeed("exams.csv", "--json").out == succeed("analyze", "exams.csv", "--json").out
    assert succeed("-k", 2, "exams.csv").out == succeed("analyze", "exams.csv", "-k", 2).out


@pytest.mark.parametrize(
    ("command", "typed", "meant"),
    [
        (["analyze"], "--scael", "--scale"),
        (["analyze"], "-scale", "--scale"),
        (["analyze"], "--colour", "--color"),
        (["transform", "m"], "--report", None),
    ],
)
def test_a_mistyped_option_gets_a_near_suggestion_or_none(command, typed, meant):
    outcome = run(*command, "exams.csv", typed)
    assert outcome.says("cli.usage.no_such_option", name=typed)
    assert (
        outcome.says("common.did_you_mean", name=meant) if meant else not outcome.says("common.did_you_mean")
    )


@pytest.mark.parametrize("words", [["demo", "extra"], ["analyze", "exams.csv", "--mergeable"]])
def test_a_japanese_complaint_has_japanese_full_stops(words):
    assert re.fullmatch(r"[^.]*。\n", run(*words, "--lang", "ja").err)


def test_a_long_list_can_come_in_a_file():
    Path("rows.txt").write_text("\ufeff" + "\r\n".join(EXAMS.index[:12]), "utf-8", newline="")
    found = as_json("exams.csv", "--exclude-rows", "@rows.txt", "--exclude-rows", EXAMS.index[12])
    assert_allclose(found["total_variance"], EXAMS[13:].var().sum())
