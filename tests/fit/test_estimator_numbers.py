"""The estimator's numbers, against scikit-learn's full SVD, SciPy's normal density and mpmath."""

import numpy as np
import pytest
import scipy.sparse as sp
import sklearn.decomposition
from oracles import assert_close, by_mpmath, correlated
from refusals import refused
from scipy.stats import multivariate_normal

from eigenlens import AnalysisWarning
from eigenlens.sklearn import PCA

pytestmark = pytest.mark.filterwarnings("error::eigenlens.AnalysisWarning")
ATTRIBUTES = ["components_", "explained_variance_", "explained_variance_ratio_", "singular_values_", "mean_"]


def by_full_svd(x, n_components=None, **options):
    return sklearn.decomposition.PCA(n_components, svd_solver="full", **options).fit(x)


def assert_same_fit(ours, theirs, tolerance=1e-9):
    assert ours.n_components_ == theirs.n_components_
    for name in ATTRIBUTES:
        assert_close(getattr(ours, name), getattr(theirs, name), tolerance)
    assert ours.noise_variance_ == pytest.approx(theirs.noise_variance_, rel=tolerance)


@pytest.mark.parametrize(
    ("shape", "n_components", "whiten"),
    [
        ((80, 7), None, False),
        ((80, 7), None, True),
        ((80, 7), 3, True),
        ((80, 7), 0.75, False),
        ((9, 1), 1, True),
        ((12, 300), 4, False),
        ((12, 40), 0.5, True),
    ],
)
def test_every_number_is_scikit_learns(shape, n_components, whiten):
    x, new = correlated(*shape) + 5, correlated(6, shape[1], seed=1)
    ours, theirs = PCA(n_components, whiten=whiten).fit(x), by_full_svd(x, n_components, whiten=whiten)
    assert_same_fit(ours, theirs)
    assert ours.n_samples_ == theirs.n_samples_
    assert_close(ours.fit_transform(x), theirs.transform(x))
    assert_close(ours.transform(new), scores := theirs.transform(new))
    assert_close(ours.inverse_transform(scores), theirs.inverse_transform(scores))
    # Whitening changes the scores and not the model, though scikit-learn lets it change these.
    theirs = by_full_svd(x, n_components)
    assert_close(ours.get_covariance(), theirs.get_covariance())
    assert_close(ours.get_precision(), theirs.get_precision())
    assert_close(ours.score_samples(new), theirs.score_samples(new))


def test_no_components():
    x = correlated(40, 4) + 3
    ours, theirs = PCA(0).fit(x), by_full_svd(x, 0)
    assert ours.transform(x).shape == (40, 0)
    assert ours.score(x) == pytest.approx(theirs.score(x))
    assert_close(ours.get_precision(), theirs.get_precision())
    assert_close(ours.inverse_transform(np.empty((1, 0))), [x.mean(axis=0)])


@pytest.mark.parametrize("seed", range(30))
def test_minkas_choice_is_scikit_learns_in_any_units(seed):
    rng = np.random.default_rng(seed)
    p = rng.integers(2, 15)
    n, rank = p + rng.integers(1, 60), rng.integers(1, p)
    x = rng.standard_normal((n, rank)) @ rng.standard_normal((rank, p)) + rng.standard_normal((n, p))
    assert_same_fit(PCA("mle").fit(x), theirs := by_full_svd(x, "mle"))
    assert PCA("mle").fit(x * 1e-12).n_components_ == theirs.n_components_


def test_minkas_choice_without_noise_or_with_ties():
    assert PCA("mle").fit(correlated(50, 3) @ correlated(3, 8)).n_components_ == 3
    assert 1 <= PCA("mle").fit(np.vstack([np.eye(4), -np.eye(4)])).n_components_ <= 3


def test_a_share_must_be_exceeded():
    x = [[2, 1], [-2, -1], [1, 2], [-1, -2]]  # shares of exactly 0.9 and 0.1
    assert [PCA(share).fit(x).n_components_ for share in (0.8999, 0.9)] == [1, 2]


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "arpack", "randomized"])
def test_solver_arguments_change_nothing(solver):
    x = correlated(60, 30)
    rough = PCA(3, svd_solver=solver, tol=0.5, iterated_power=0, n_oversamples=1, random_state=7).fit(x)
    assert np.array_equal(rough.components_, PCA(3).fit(x).components_)


def deficient_tables():
    x = correlated(30, 4)
    yield pytest.param(correlated(8, 50), 7, id="wide")
    yield pytest.param(correlated(6, 6), 5, id="square")
    yield pytest.param(np.column_stack([x, x[:, 2] + x[:, 3], x[:, 3]]), 4, id="total and copy")
    yield pytest.param(np.column_stack([np.full(30, 0.1), x, x[:, 0], np.zeros(30)]), 4, id="constants")
    yield pytest.param(np.full((5, 3), 0.1), 0, id="all constant")


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("x", "rank"), list(deficient_tables()))
def test_the_basis_is_completed_whatever_the_order_of_the_rows(x, rank, scale):
    model, count = PCA(scale=scale, whiten=True).fit(x), min(x.shape)
    assert_close(model.components_ @ model.components_.T, np.eye(count), 1e-13)
    assert (model.explained_variance_ > 0).tolist() == [True] * rank + [False] * (count - rank)
    assert_close(PCA(count, scale=scale).fit(x[::-1]).components_, model.components_)
    scores = model.transform(x)
    assert_close(scores.var(axis=0, ddof=1), np.arange(count) < rank)
    assert_close(model.inverse_transform(scores), x)


def test_new_rows_may_leave_a_constant_column():
    x = np.column_stack([correlated(20, 2), np.full(20, 1e6)])
    model, new = PCA().fit(x), [[1, 2, 1e6 + 3]]
    assert_close(model.transform(new), by_full_svd(x).transform(new))
    assert np.isnan(model.loadings_).all(axis=1).tolist() == [False, False, True]


def test_a_singular_model_has_no_likelihood():
    model = PCA().fit(x := correlated(4, 6))
    with pytest.warns(AnalysisWarning) as caught:
        assert model.score(x) == -np.inf
    assert caught[0].message.args[0].key == "estimator.singular"
    with refused("estimator.singular"):
        model.get_precision()


def test_scaled_fits_speak_in_the_datas_own_units():
    x = correlated(60, 5) * [1, 30, 0.2, 5, 1] + 40
    standard = (x - x.mean(axis=0)) / (std := x.std(axis=0, ddof=1))
    ours, theirs = PCA(2, scale=True).fit(x), by_full_svd(standard, 2)
    assert_close(ours.transform(x), scores := theirs.transform(standard))
    assert_close(ours.loadings_, np.corrcoef(x.T, scores.T)[:5, 5:])
    assert_close(ours.inverse_transform(scores), theirs.inverse_transform(scores) * std + x.mean(axis=0))
    assert_close(ours.get_covariance(), covariance := theirs.get_covariance() * np.outer(std, std))
    assert_close(ours.get_precision(), np.linalg.inv(covariance))
    assert_close(ours.score_samples(x), multivariate_normal(x.mean(axis=0), covariance).logpdf(x))


def test_a_weight_is_that_many_rows():
    x, weights = correlated(40, 5), np.arange(40) % 4
    model = PCA(3).fit(x, sample_weight=weights)
    assert_same_fit(model, by_full_svd(x.repeat(weights, axis=0), 3))
    assert model.n_samples_ == 30


@pytest.mark.parametrize("container", [sp.csr_array, sp.csc_matrix, sp.coo_array, sp.dok_array, sp.bsr_array])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_sparse_rows_give_what_dense_rows_give(container, dtype):
    x = np.random.default_rng(0).poisson(0.3, (60, 12)).astype(float)
    x[:, 0] += 1000
    rows, theirs = container(x.astype(dtype)), by_full_svd(x, 4)
    ours, tolerance = PCA(4).fit(rows), 1e-6 if dtype == np.float32 else 1e-9
    assert_same_fit(ours, theirs, tolerance)
    assert_close(ours.transform(rows), theirs.transform(x), tolerance)
    assert_close(ours.score_samples(rows), theirs.score_samples(x), tolerance)
    assert ours.transform(rows).dtype == (np.float32 if dtype == np.float32 else np.float64)


@pytest.mark.parametrize("scale", [False, True])
def test_float32_stays_float32(scale):
    x = correlated(50, 4).astype(np.float32)
    model = PCA(2, scale=scale, whiten=True).fit(x)
    results = [getattr(model, name) for name in [*ATTRIBUTES, "loadings_", "noise_variance_"]]
    results += [scores := model.transform(x), model.inverse_transform(scores), model.score_samples(x)]
    assert {each.dtype for each in [*results, model.get_covariance(), model.get_precision()]} == {x.dtype}
    assert model.transform(x.astype(float)).dtype == np.float64


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_variances_beyond_float32_are_kept_in_float64(unit):
    scores = PCA(whiten=True).fit_transform((correlated(50, 3) * unit).astype(np.float32))
    assert_close(np.cov(scores.T), np.eye(3))


@pytest.mark.slow
@pytest.mark.parametrize("rows", [50, 400_000])
@pytest.mark.parametrize(
    ("dtype", "offset", "tolerance"), [(np.float64, 1e12, 1e-10), (np.float32, 1e5, 1e-5)]
)
def test_scores_are_exact_far_from_zero(dtype, offset, tolerance, rows):
    x = (correlated(rows, 4) + offset).astype(dtype)
    near = x.astype(float) - offset  # an exact subtraction
    assert_close(PCA().fit_transform(x), by_full_svd(near).transform(near), tolerance)


def test_mixed_units_keep_their_small_components():
    x = correlated(40, 4) * [1e-8, 1e8, 1, 1e-3]
    values, loadings = by_mpmath(x)
    model = PCA().fit(x)
    np.testing.assert_allclose(model.explained_variance_, values, rtol=1e-8)
    assert_close(abs(model.loadings_), abs(loadings), 1e-8)


@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
def test_an_inexact_answer_is_announced(method):
    x = correlated(100, 3)
    x[:, 2] = x[:, 0] + 1e-11 * x[:, 2]
    with pytest.warns(AnalysisWarning) as caught:
        getattr(PCA(), method)(x)
    assert (caught[0].message.note.code, caught[0].message.note.subjects) == ("low-precision", ("PC3",))
    getattr(PCA(2), method)(x)


def test_edited_and_assigned_attributes_take_effect():
    x = correlated(30, 4) + 2
    model, theirs, assembled = PCA(3).fit(x), by_full_svd(x, 3), PCA()
    for each in model, theirs:
        each.components_ = -each.components_[:2]
    assembled.components_, assembled.mean_ = theirs.components_, theirs.mean_
    assert_close(model.transform(x), theirs.transform(x))
    assert_close(assembled.transform(x), theirs.transform(x))
    assert_close(model.loadings_, np.corrcoef(x.T, theirs.transform(x).T)[:4, 4:])
