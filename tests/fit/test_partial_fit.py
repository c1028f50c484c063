"""Batch by batch gives what all at once gives: mpmath and scikit-learn's full SVD say what that is."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
import sklearn.decomposition
from oracles import assert_close, by_mpmath, correlated
from refusals import refused
from sklearn.exceptions import NotFittedError

from eigenlens import AnalysisWarning
from eigenlens.sklearn import PCA

pytestmark = pytest.mark.filterwarnings("error::eigenlens.AnalysisWarning")


def fed(model, x, batches):
    for batch in np.array_split(x, batches):
        model.partial_fit(batch)
    return model


def assert_exact(model, x, scale=False):
    values, loadings = by_mpmath(x, scale)
    k = model.n_components_
    np.testing.assert_allclose(model.explained_variance_, values[:k], rtol=1e-8)
    assert_close(abs(model.loadings_), abs(loadings[:, :k]), 1e-8)
    assert model.n_samples_ == len(x)


def hard_tables():
    x = correlated(60, 4)
    yield pytest.param(x, id="plain")
    yield pytest.param(x + np.array([1e12, -1e9, 0, 1e6]), id="far from zero")
    yield pytest.param(x * [1e-9, 1e9, 1, 1e-4] + [1e-6, 0, 1e3, 0], id="mixed units")
    yield pytest.param(x[:, :1] + x * [0, 1e-2, 1e-4, 1e-6], id="ill-conditioned")
    yield pytest.param(x + np.arange(60)[:, None] * 1e4, id="drifting")
    yield pytest.param(np.vstack([x[:1] * 1e5, x[1:]]), id="outlier first")
    yield pytest.param(x * (np.arange(60)[:, None] > [0, 20, 40, 55]), id="constant at first")


@pytest.mark.slow
@pytest.mark.parametrize(("batches", "scale"), [(1, False), (7, True), (60, False)])
@pytest.mark.parametrize("x", list(hard_tables()))
def test_any_split_keeps_the_promise(x, batches, scale):
    assert_exact(fed(PCA(scale=scale), x, batches), x, scale)


@pytest.mark.parametrize("n_components", [None, 3])
@pytest.mark.parametrize("x", list(hard_tables())[:3])
def test_going_on_after_fit(x, n_components):
    saved = pickle.dumps(PCA(n_components).fit(x[:20]))
    assert_exact(fed(pickle.loads(saved), x[20:], 3), x)


@pytest.mark.parametrize("n_components", [0, 2, 0.8, "mle"])
def test_the_count_and_the_noise_follow_the_rows(n_components):
    x = correlated(90, 6) + 3
    theirs = sklearn.decomposition.PCA(n_components, svd_solver="full").fit(x)
    ours = fed(PCA(n_components), x, 45)
    assert ours.n_components_ == theirs.n_components_
    assert_close(ours.score_samples(x), theirs.score_samples(x))


def test_a_wide_table_goes_on_only_if_nothing_was_forgotten():
    x = correlated(20, 300)
    expected = sklearn.decomposition.PCA(19, svd_solver="full").fit(x).components_
    assert_close(PCA().fit(x[:9]).partial_fit(x[9:]).components_[:19], expected)
    assert_close(fed(PCA(3), x, 10).components_, expected[:3])
    with refused("estimator.cannot_continue"):
        PCA(3).fit(x[:9]).partial_fit(x[9:])


def test_digits_that_fit_did_not_keep_are_not_claimed():
    x = correlated(60, 3)
    x[:, 2] = x[:, 0] + 1e-6 * x[:, 2]
    model = PCA(1).fit(x[:50]).set_params(n_components=3)
    with pytest.warns(AnalysisWarning) as caught:
        model.partial_fit(x[50:])
    assert (caught[0].filename, caught[0].message.note.subjects) == (__file__, ("PC3",))


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "batches"), [(np.float64, 300), (np.float32, 30), (np.int64, 300)])
def test_a_total_column_adds_no_component(dtype, batches):
    x = (correlated(300, 2) * 100).astype(dtype)
    model = fed(PCA(), np.column_stack([x, x.sum(axis=1)]), batches)
    assert model.explained_variance_[2] == 0
    assert model.components_.dtype == (np.float32 if dtype == np.float32 else np.float64)


def test_weighted_and_sparse_batches():
    x = np.random.default_rng(0).poisson(0.5, (40, 5)).astype(float)
    weights, model = np.arange(40) % 4 * (np.arange(40) // 8 % 2), PCA(3)  # whole batches of weight 0
    for rows in np.split(np.arange(40), 5):
        model.partial_fit(sp.coo_array(x[rows]), sample_weight=weights[rows])
    theirs = sklearn.decomposition.PCA(3).fit(x.repeat(weights, axis=0))
    assert_close(model.transform(x), theirs.transform(x))
    assert_close(model.singular_values_, theirs.singular_values_)


def test_one_row_has_no_variance_and_a_fraction_of_rows_no_answer():
    x = correlated(6, 3)
    assert PCA(2).partial_fit(x[:1]).transform(x[:1]).tolist() == [[0, 0]]
    model = PCA(2).partial_fit(x[:1], sample_weight=0.4).partial_fit(x[1:2], sample_weight=0.4)
    with pytest.raises(NotFittedError):
        model.transform(x)
    expected = np.linalg.eigvalsh(np.cov(x.T, ddof=0))[:0:-1] * 2.4 / 1.4
    assert_close(model.partial_fit(x[2:], sample_weight=0.4).explained_variance_, expected)


def test_fit_starts_afresh():
    x = correlated(30, 3)
    assert_exact(PCA().partial_fit(correlated(9, 5)).fit(x[:20]).partial_fit(x[20:]), x)
