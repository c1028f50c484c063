"""What a model does without the rows of its fit."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, by_svd, correlated

import eigenlens
from eigenlens import InputError, load, pca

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
    with pytest.raises(InputError, match="has 3"):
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
    with pytest.raises(InputError, match="float32"):
        model.transform(X, dtype=int)


def test_a_gap_is_filled_with_what_the_other_cells_say(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 1)) * [1, 2, 30, 4] + rng.normal(size=(400, 4)) * [0.1, 0.2, 3, 0.4]
    pca(x, 1).save(tmp_path / "m.json")
    model, gappy = load(tmp_path / "m.json"), np.where([False, True, False, False], np.nan, x)
    assert model.transform(gappy).isna().all(axis=None)
    assert_close(model.transform(gappy, missing="impute"), model.transform(x), 0.01)


@pytest.mark.parametrize("kind", ["fit", "all", "partial"])
def test_an_estimator_pickled_by_the_first_release_scores_and_learns(kind):
    """The fixture holds PCA(2, scale=True), PCA() and, in two batches, PCA(2, whiten=True), all of ``x``."""
    x = np.array([[12, 21, 3], [8, 19, 1], [11, 22, 7], [9, 18, 2], [10, 25, 4], [14, 20, 9.0]])
    estimator = pickle.loads(
        (Path(__file__).parent.parent / "fixtures/estimators-0.1.0.pickle").read_bytes()
    )[kind]
    k, scale = estimator.n_components_, estimator.scale
    variances = estimator.transform(x).var(axis=0, ddof=1)
    assert_close(variances, np.ones(k) if estimator.whiten else by_svd(x, scale)[0][:k])
    assert_close(
        estimator.model_.variance_table["share"], by_svd(x, scale)[0][:k] / by_svd(x, scale)[0].sum()
    )
    more = x[:3] ** 1.1
    assert_close(estimator.partial_fit(more).explained_variance_, by_svd(np.vstack([x, more]), scale)[0][:k])
