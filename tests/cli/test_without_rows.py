"""The command on a given matrix and on saved models, and the options that prepare and copy columns."""

import json

import numpy as np
import pandas as pd
import pytest
from command_line import as_json, refusal, run, succeed
from oracles import assert_close, by_svd
from said import said

import eigenlens
from eigenlens._cli.lists import split_names

EXAMS = eigenlens.example("exams")


def test_a_matrix_file():
    EXAMS.corr().to_csv("r.csv")
    found = as_json("r.csv", "--matrix")
    assert (found["n_rows"], found["matrix"], found["variables"]) == (None, "correlation", list(EXAMS))
    assert_close(found["eigenvalues"], by_svd(EXAMS, scale=True)[0])
    assert refusal("analyze", "r.csv", "--matrix", "--exclude", "maths").says(
        "matrix.needs_rows", options=["--exclude"]
    )
    assert refusal("analyze", "r.csv", "--matrix", "--scores", "s.csv").says("model.no_rows.given")
    assert "matrix.fact.mean" in said(
        lambda: refusal("analyze", "r.csv", "--matrix", "--n-rows", 30, "--save", "m.json").err
    )


def test_rows_and_models_are_merged():
    for name, rows in ("a", EXAMS[:10]), ("b", EXAMS[10:20]), ("c", EXAMS[20:]):
        rows.to_csv(f"{name}.csv")
        succeed("analyze", f"{name}.csv", "-k", 2, "--save", f"{name}.json", "--mergeable", "--json")
    succeed("merge", "a.json", "b.csv", "--save", "ab.json")
    found = json.loads(succeed("merge", "ab.json", "c.json", "-k", 3, "--json").out)
    assert found["n_rows"] == 30
    assert_close(found["eigenvalues"], by_svd(EXAMS)[0][:3])


def test_the_preparation():
    first, second, *_, last = EXAMS
    x = np.log(EXAMS.drop(columns=last).div(EXAMS[last], axis=0))
    x = x / np.sqrt(x.std()) * [2, 0.5, 1]
    weights = f"{first}=4, {second}=0.25"
    found = as_json("exams.csv", "--per", last, "--log", "*", "--pareto", "--column-weights", weights)
    assert_close(found["eigenvalues"], by_svd(x)[0])


@pytest.mark.parametrize(
    "options",
    [["--mergeable"], ["--keep", "x"], ["--no-normalize"]],
)
def test_an_option_that_would_have_no_effect_is_bad_usage(options):
    outcome = run("analyze", "exams.csv", *options)
    assert outcome.status == 2
    assert options[0] in outcome.err


def test_kept_columns_stand_between_the_labels_and_the_scores():
    table = EXAMS.assign(room=["=A", "B"] * 15, year=[2024, 2025, 2024] * 10, PC1=np.linspace(0, 1, 30) ** 2)
    table.to_csv("t.csv")
    options = "--exclude", "year,PC1", "-k", 1, "--json", "--save", "m.json"
    succeed("analyze", "t.csv", *options, "--keep", "year,room,PC1", "--scores", "s.csv")
    written = pd.read_csv("s.csv", index_col=0)
    assert list(written) == ["year", "room", "PC1 (input)", "PC1"]
    assert (written.year.dtype, written.room.tolist()[:2]) == (int, ["'=A", "B"])
    assert_close(written["PC1 (input)"], table.PC1)
    succeed("transform", "m.json", "t.csv", "--keep", "room", "--whiten", "-o", "s.parquet")
    written = pd.read_parquet("s.parquet")
    assert (written.room.tolist(), written.PC1.std()) == (table.room.tolist(), pytest.approx(1))


def test_on_windows_wildcards_are_expanded_in_paths_only(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    for name, rows in ("part1", EXAMS[:12]), ("part2", EXAMS[12:]):
        rows.to_csv(f"{name}.csv")
    assert_close(as_json("part?.csv", "--log", "*")["eigenvalues"], by_svd(np.log(EXAMS))[0])


def test_a_long_list_costs_a_bounded_number_of_lookups_for_each_name():
    names, asked = [f"row {i}" for i in range(3000)], []
    assert split_names([",".join(names)], lambda some: asked.extend(some) or set(names)) == names
    assert len(asked) < 50 * len(names)


def test_a_row_of_averages_can_be_left_out_of_new_rows(undrawn):
    EXAMS[:10].to_csv("a.csv")
    pd.concat([EXAMS[10:], EXAMS[10:].mean().to_frame("Average").T]).rename_axis(EXAMS.index.name).to_csv(
        "b.csv"
    )
    succeed("analyze", "a.csv", "-k", 2, "--save", "a.json", "--mergeable", "--json")
    assert succeed("merge", "a.json", "b.csv").said["roles.added_totals"] == {"rows": ("Average",)}
    merged = succeed("merge", "a.json", "b.csv", "--exclude-rows", "Average", "--json", "--report", "r.html")
    assert "roles.added_totals" not in merged.said
    assert_close(json.loads(merged.out)["eigenvalues"], by_svd(EXAMS)[0][:2])
    succeed("transform", "a.json", "b.csv", "--exclude-rows", "Average,Student 11", "-o", "s.csv")
    assert pd.read_csv("s.csv", index_col=0).index.tolist() == EXAMS.index[11:].tolist()
