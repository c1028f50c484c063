"""What a model does without the rows of its fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, by_svd, correlated
from refusals import refused

import eigenlens
from eigenlens import load, pca

X = correlated(80, 5)


@pytest.fixture
def model(tmp_path):
    pca(X, 3, scale=True).save(tmp_path / "m.json")
    return load(tmp_path / "m.json")


def test_its_tables(model):
    values, loadings = by_svd(X, scale=True)
    assert_close(model.variance_table["cumulative_share"], values.cumsum()[:3] / 5)
    assert_close(model.communalities, (loadings[:, :3] ** 2).sum(axis=1))
    assert_close((eigenlens.rotate(model).loadings ** 2).sum(axis=1), model.communalities)


def test_its_first_components_leave_the_others_to_q(model):
    z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    residual = (z @ np.linalg.eigh(np.corrcoef(X.T))[1][:, :4]) ** 2
    assert_close(eigenlens.outliers(model.first(1), X).table["q"], residual.sum(axis=1))
    assert type(model.first(1)) is eigenlens.Model
    with refused("model.too_few_kept", kept=3):
        model.first(4)


def test_it_holds_nothing_of_any_row():
    table = pd.DataFrame(X, [f"secret {i}" for i in range(79)] + ["Total"], list("abcde"))
    stored = pickle.dumps(pca(table, 2, exclude_rows="secret 3").model)
    assert b"secret" not in stored
    assert b"Total" not in stored


def test_new_rows_whitened_in_single_precision_or_one_at_a_time(model):
    white = model.transform(X, whiten=True, dtype="float32")
    assert set(white.dtypes) == {np.dtype("float32")}
    assert_close(np.cov(white.T), np.eye(3), 1e-5)
    for row in X[7], list(X[7]):
        assert_close(model.transform(row), model.transform(X)[7:8])
    with refused("common.one_of"):
        model.transform(X, dtype=int)


def test_a_gap_is_filled_with_what_the_other_cells_say(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 1)) * [1, 2, 30, 4] + rng.normal(size=(400, 4)) * [0.1, 0.2, 3, 0.4]
    pca(x, 1).save(tmp_path / "m.json")
    model, gappy = load(tmp_path / "m.json"), np.where([False, True, False, False], np.nan, x)
    assert model.transform(gappy).isna().all(axis=None)
    assert_close(model.transform(gappy, missing="impute"), model.transform(x), 0.01)


@pytest.mark.parametrize(
    "options", [{}, {"columns": ["x2", "x1", "x3", "x5", "x4"]}, {"names": list("abcde")}]
)
def test_a_few_rows_of_an_array_are_scored_like_any_others(options):
    result = pca(X + 1e8, 2, scale=True, **options)
    rows = (X + 1e8)[:3]
    pd.testing.assert_frame_equal(result.transform(rows), result.scores[:3])
    rows[0, 0] = np.nan
    assert result.transform(rows)["PC1"].isna().tolist() == [True, False, False]
    rows[0, 0] = np.inf
    with refused("fit.infinite", column="x1"):
        result.transform(rows)


@pytest.mark.parametrize("prepare", [None, "top:3", "derivative1:5"])
@pytest.mark.parametrize("whiten", [False, True])
def test_the_affine_map_gives_the_scores(prepare, whiten):
    x = np.column_stack([correlated(30, 8) + 5, np.ones(30)])
    model = pca(x, 2, scale=True, prepare=prepare).model
    weights, offset = model.affine(whiten)
    assert_close(x @ weights + offset, model.transform(x, whiten=whiten))
    with refused("prepare.not_linear"):
        pca(abs(x), log1p=True).affine()


def test_squared_loadings_are_r2_and_eta2():
    table = pd.DataFrame(X[:, :2], columns=["a", "b"]).assign(
        kind=np.array(list("uvw"))[np.digitize(X[:, 2], np.quantile(X[:, 2], [0.2, 0.7]))]
    )
    result = pca(table, 2, mixed=True)
    scores = result.scores
    between = scores.groupby(table["kind"]).transform("mean").var() / scores.var()
    assert_close(result.squared_loadings.loc[["a", "kind"]], [scores.corrwith(table["a"]) ** 2, between])
    assert_close(pca(X).squared_loadings.sum(axis=1), np.ones(5))


@pytest.mark.slow
def test_an_anndata_gets_each_cells_scores_and_each_genes_weights():
    anndata = pytest.importorskip("anndata")
    table = pd.DataFrame(X, [f"cell {i}" for i in range(80)], list("abcde"))
    result = pca(table[:70], 2, exclude="c")
    for rows in table[:70], table[60::-1], table.iloc[:, ::-1]:
        result.annotate(cells := anndata.AnnData(rows))
        assert not cells.varm["PCs"][2].any()
        assert_close(cells.obsm["X_pca"], (rows - table[:70].mean()[rows.columns]) @ cells.varm["PCs"])
        assert_close(cells.uns["pca"]["variance"], result.eigenvalues)
    with refused("model.needs_anndata"):
        result.annotate(table)
