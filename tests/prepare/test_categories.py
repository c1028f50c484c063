"""``mixed=True``, held against FAMD as Pagès (2004) defines it: 0/1 columns over the root of their share."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from oracles import assert_close
from refusals import refused

import eigenlens
from eigenlens import AnalysisWarning, load, pca


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    soil, grade = rng.integers(3, size=48), rng.choice([2, 10, 1], 48)
    numbers = {"height": soil + rng.normal(9, 1, 48), "yield": rng.lognormal(grade / 9, 0.3)}
    return pd.DataFrame(
        {"soil": np.array(["clay", "loam", "sand"])[soil], **numbers, "grade": grade.astype(str)}
    )


def famd(table):
    """The eigenvalues."""
    numbers, dummies = table.select_dtypes("number"), pd.get_dummies(table.select_dtypes(exclude="number"))
    x = np.column_stack([numbers / numbers.std(ddof=0), dummies / dummies.mean() ** 0.5])
    return np.linalg.eigvalsh(np.cov(x.T, ddof=0))[::-1]


@pytest.mark.parametrize("kind", ["frame", "file", "dask"])
def test_numbers_beside_categories(table, kind, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    data = {"frame": table, "file": tmp_path / "t.csv", "dask": dd.from_pandas(table, npartitions=3)}[kind]
    result = pca(data, mixed=True, categorical="grade")
    assert result.variables[:2] == ["height", "yield"]
    assert result.variables[2:] == ["soil=clay", "soil=loam", "soil=sand", "grade=1", "grade=2", "grade=10"]
    assert_close(result.eigenvalues, famd(table)[:6])
    assert eigenlens.verify(result)["holds"].all()
    assert "rank-deficient" not in {note.code for note in result.notes}


def test_categories_alone(table, tmp_path):
    words = table[["soil", "grade"]].assign(grade="g" + table["grade"])
    result = pca(words, mixed=True)
    assert_close(result.eigenvalues, famd(words)[:4])
    result.save(tmp_path / "m.json")
    assert_close(load(tmp_path / "m.json").transform(words.iloc[5]), result.scores[5:6])


def test_weights_and_gaps_decide_the_shares(table):
    weights = np.arange(48) % 3
    repeated = table.loc[table.index.repeat(weights)]
    options = {"mixed": True, "categorical": "grade"}
    assert_close(pca(table, 4, weights=weights, **options).eigenvalues, famd(repeated)[:4])
    table.loc[0, "soil"], table.loc[1, ["soil", "height"]] = None, ["peat", np.nan]
    with refused("fit.gap_refused", column="soil"):
        pca(table.drop(index=1), missing="error", **options)
    result = pca(table, 4, **options)
    assert_close(result.eigenvalues, famd(table[2:])[:4])
    assert result.scores["PC1"].isna().tolist() == [True] * 2 + [False] * 46


def test_new_rows_with_few_categories_or_an_unseen_one(table, tmp_path):
    result = pca(table, 3, mixed=True, categorical="grade", log="yield")
    result.save(tmp_path / "m.json")
    model = load(tmp_path / "m.json")
    assert_close(model.transform(table[7:8].astype({"grade": float})), result.scores[7:8])
    with pytest.warns(AnalysisWarning) as caught:
        scores = model.transform(table[:2].assign(soil=["peat", "clay"]), missing="impute")
    assert caught[0].message.note.message.values["reason"].values == {"column": "soil", "category": "peat"}
    assert scores["PC1"].isna().tolist() == [True, False]


def test_logarithms_are_undone_beside_categories(table):
    result = pca(table, mixed=True, categorical="grade", log="yield")
    rebuilt = result.inverse_transform(result.scores)
    assert_close(rebuilt[["yield", "soil=sand"]], np.column_stack([table["yield"], table["soil"] == "sand"]))


def test_a_column_weight_applies_to_all_its_categories(table):
    result = pca(table, mixed=True, exclude="grade", column_weights={"soil": 3})
    assert result.total_variance == pytest.approx(2 + 3 * 2)


def test_pareto_scaling_is_refused(table):
    with refused("prepare.mixed_is_standardised"):
        pca(table, mixed=True, scale="pareto")


def test_dates_and_truth_values_are_the_same_categories_in_a_frame_and_in_its_file(table, tmp_path):
    table = table.assign(day=pd.to_datetime(["2020-01-01", "2020-01-02"] * 24), wet=table["height"] > 10)
    table.to_csv(tmp_path / "t.csv", index=False)
    result = pca(table, 2, mixed=True, categorical="wet")
    assert_close(result.transform(tmp_path / "t.csv"), result.scores)
