import io

import numpy as np
import pandas as pd
import pytest
from command_line import as_json, refusal, succeed
from numpy.testing import assert_allclose

import eigenlens

EXAMS = eigenlens.example("exams")


@pytest.fixture
def axes():
    return np.array(as_json("exams.csv", "-k", 2, "--save", "model.json")["eigenvectors"])


def transformed(table, *options):
    outcome = succeed("transform", "model.json", "-", *options, stdin=table.to_csv())
    return pd.read_csv(io.StringIO(outcome.out), index_col=0), outcome.err


def test_new_rows_are_centred_on_the_fit_and_matched_by_name(axes):
    new = EXAMS[:5] + 10
    scores, _ = transformed(new.iloc[:, ::-1].assign(remark="late"))
    assert list(scores.index) == list(new.index)
    assert_allclose(scores, (new - EXAMS.mean()) @ axes)


def test_another_column_can_give_the_labels(axes):
    scores, _ = transformed(EXAMS[:3].assign(seat=["=A1", "B", "C"]), "--labels", "seat")
    assert list(scores.index) == ["'=A1", "B", "C"]


def test_a_row_with_a_gap_stays_blank_and_is_pointed_out(axes):
    new = EXAMS.astype(float)
    new.iloc[1, 2] = np.nan
    scores, messages = transformed(new, "--outliers")
    assert scores.iloc[1, :4].isna().all()
    assert "Warning: 1 row has a gap" in messages


def test_outliers_are_judged_as_the_library_judges_new_rows(axes):
    new = EXAMS[:6].copy()
    new.iloc[0] = [100, 0, 100, 0]
    table, _ = transformed(new, "--outliers")
    assert list(table) == ["PC1", "PC2", "t2", "q", "flagged"]
    assert list(table["flagged"]) == [True, *[False] * 5]
    expected = eigenlens.outliers(eigenlens.load("model.json"), new).table
    assert_allclose(table[["t2", "q"]], expected[["t2", "q"]])


def test_a_missing_variable_is_named(axes):
    assert "数学" in refusal("transform", "model.json", "-", stdin=EXAMS.drop(columns="数学").to_csv())


def test_swapped_arguments_are_refused(axes):
    assert "exams.csv is not a model" in refusal("transform", "exams.csv", "model.json")


def test_a_code_for_a_missing_answer_in_new_rows_is_pointed_out(axes):
    new = EXAMS.copy()
    new.iloc[[3, 9, 20], 1] = -999
    assert "-999" in transformed(new)[1]
    assert "-999" not in transformed(new, "--na-values=-999")[1]


def test_a_single_code_is_pointed_out_beside_the_spread_of_the_model(axes):
    new = EXAMS[:2].copy()
    assert "Warning" not in transformed(new.assign(理科=99))[1]
    new.iloc[0, 1] = 999
    assert "“数学”, 999 is far from" in transformed(new)[1]


def test_a_variable_that_heads_two_columns_is_pointed_out(axes, tmp_path):
    new = pd.concat([EXAMS, EXAMS["理科"] + 5], axis=1)
    assert "more than one column is named “理科”" in transformed(new)[1]
    new.to_csv(tmp_path / "twice.csv")
    with pytest.warns(eigenlens.AnalysisWarning, match="理科"):
        eigenlens.load("model.json").transform(tmp_path / "twice.csv")


def test_the_warning_on_blank_scores_names_the_columns(axes):
    assert "(“社会”)" in transformed(EXAMS.assign(社会=EXAMS["社会"].shift()))[1]
