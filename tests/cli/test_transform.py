import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from command_line import as_json, refusal, refusal_code, succeed
from numpy.testing import assert_allclose

import eigenlens

EXAMS = eigenlens.example("exams")


@pytest.fixture
def axes():
    return np.array(as_json("exams.csv", "-k", 2, "--save", "model.json")["eigenvectors"])


def transformed(table, *options):
    outcome = succeed("transform", "model.json", "-", *options, stdin=table.to_csv())
    return pd.read_csv(io.StringIO(outcome.out), index_col=0), outcome.said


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
    assert scores.iloc[1, :5].isna().all()
    assert messages["scoring.blank_scores"] == {"n": 1, "columns": [EXAMS.columns[2]]}


def test_outliers_are_judged_as_the_library_judges_new_rows(axes):
    new = EXAMS[:6].copy()
    new.iloc[0] = [100, 0, 100, 0]
    table, _ = transformed(new, "--outliers")
    assert list(table) == ["PC1", "PC2", "t2", "q", "flagged", "t2_limit", "q_limit", "cause"]
    assert list(table["flagged"]) == [True, *[False] * 5]
    expected = eigenlens.outliers(eigenlens.load("model.json"), new).table
    assert_allclose(table[["t2", "q"]], expected[["t2", "q"]])


def test_a_missing_variable_is_named(axes):
    assert "数学" in refusal("transform", "model.json", "-", stdin=EXAMS.drop(columns="数学").to_csv()).err


def test_swapped_arguments_are_refused(axes):
    assert refusal_code("transform", "exams.csv", "model.json").startswith("model.not_")


def test_a_code_for_a_missing_answer_in_new_rows_is_pointed_out(axes):
    new = EXAMS.copy()
    new.iloc[[3, 9, 20], 1] = -999
    assert transformed(new)[1]["scoring.blank_scores"]["n"] == 3
    assert transformed(new, "--na-values=-999")[1]["scoring.blank_scores"]["n"] == 3


def test_a_single_code_is_pointed_out_beside_the_spread_of_the_model(axes):
    new = EXAMS[:2].copy()
    assert "99" not in str(transformed(new.assign(理科=99))[1])
    new.iloc[0, 1] = 999
    assert "999" in str(transformed(new)[1])


def test_a_variable_that_heads_two_columns_is_pointed_out(axes, tmp_path):
    new = pd.concat([EXAMS, EXAMS["理科"] + 5], axis=1)
    assert "理科" in str(transformed(new)[1])
    new.to_csv(tmp_path / "twice.csv")
    with pytest.warns(eigenlens.AnalysisWarning, match="理科"):
        eigenlens.load("model.json").transform(tmp_path / "twice.csv")


def test_alarms_are_counted_named_and_explained(axes):
    new = EXAMS[:6].copy()
    new.iloc[4, 1] += 150
    table, said = transformed(new, "--outliers", "--level", 0.999)
    expected = eigenlens.outliers(eigenlens.load("model.json"), new, level=0.999)
    assert_allclose(table[["t2_limit", "q_limit"]].iloc[0], [expected.t2_limit, expected.q_limit])
    assert said["scoring.alarms"] == {"flagged": 1, "n": 6, "level": 99.9}
    (why,) = (values for code, values in said.items() if code.startswith("scoring.why"))
    centred = (new - EXAMS.mean()).iloc[4]
    residuals = centred - axes @ (centred @ axes)
    assert (why["row"].values["name"], why["cause"]) == (new.index[4], residuals.abs().idxmax())
    assert transformed(EXAMS[:4], "--outliers")[1]["scoring.no_alarm"]["n"] == 4


def test_a_model_gives_its_rotation_and_clusters_to_new_rows():
    options = ["--scale", "-k", 2, "--rotate", "promax", "--clusters", 3, "--flip", "PC2"]
    found = as_json("penguins.csv", *options, "--save", "model.json", "--scores", "fitted.csv")
    succeed("transform", "model.json", "penguins.csv", "-o", "new.csv")
    fitted, new = pd.read_csv("fitted.csv"), pd.read_csv("new.csv")
    assert list(fitted)[1:] == ["PC1", "PC2", "RC1", "RC2", "cluster"]
    pd.testing.assert_frame_equal(new, fitted)
    assert list(new["cluster"].value_counts().sort_index()) == found["clusters"]["sizes"]


def test_vectors_come_back_as_vectors_of_the_type_asked_for():
    pl.DataFrame({"id": list(EXAMS.index), "vector": EXAMS.to_numpy(float).tolist()}).write_parquet(
        "v.parquet"
    )
    axes = as_json("v.parquet", "-k", 2, "--save", "model.json")["eigenvectors"]
    for name in "out.parquet", "out.npy":
        succeed("transform", "model.json", "v.parquet", "--dtype", "float32", "-o", name)
    written = pl.read_parquet("out.parquet")
    assert written.schema == {"id": pl.String, "vector": pl.List(pl.Float32)}
    assert_allclose(written["vector"].to_list(), (EXAMS - EXAMS.mean()) @ np.array(axes), rtol=1e-6)
    np.testing.assert_array_equal(
        np.load("out.npy"), np.array(written["vector"].to_list(), "f4"), strict=True
    )
