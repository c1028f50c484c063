"""The estimator as scikit-learn's own checks and tools see it."""

import pickle
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
import sklearn.decomposition
from oracles import assert_close, correlated
from refusals import refused
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import eigenlens
from eigenlens.sklearn import PCA

# Beside array-api-compat, which anndata installs, scikit-learn 1.6 needs this set to import its checks.
with pytest.MonkeyPatch.context() as patch:
    patch.setenv("SCIPY_ARRAY_API", "1")
    from sklearn.utils import estimator_checks


@pytest.mark.slow
@estimator_checks.parametrize_with_checks([PCA(), PCA(1), PCA(0.9, scale=True, whiten=True)])
def test_standard_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_dataframe_column_names_consistency,
    ],
)
def test_checks_of_output_and_names(check):
    check("PCA", PCA())


def test_arguments_and_members_are_scikit_learns_and_a_few_more():
    x = correlated(20, 3)
    ours, theirs = PCA().fit(x), sklearn.decomposition.PCA().fit(x)
    assert ours.get_params() == {**theirs.get_params(), "scale": False}
    public = [{name for name in dir(each) if not name.startswith("_")} for each in (ours, theirs)]
    assert public[0] >= public[1]
    added = {"scale", "loadings_", "model_", "partial_fit", "set_fit_request", "set_partial_fit_request"}
    assert public[0] - public[1] == added
    assert [name for name in dir(eigenlens.sklearn) if not name.startswith("_")] == ["PCA"]


def test_a_search_by_likelihood_picks_what_scikit_learn_picks():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((200, 3)) @ rng.standard_normal((3, 12)) + rng.standard_normal((200, 12))
    ours, theirs = (
        GridSearchCV(kind(), {"n_components": range(7)}).fit(x) for kind in (PCA, sklearn.decomposition.PCA)
    )
    assert_close(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.best_params_ == {"n_components": 3}


def test_weights_are_routed_through_a_pipeline():
    x, y = load_iris(return_X_y=True)
    weights = np.arange(150) % 4
    with sklearn.config_context(enable_metadata_routing=True):
        steps = PCA(2).set_fit_request(sample_weight=True), GaussianNB().set_fit_request(sample_weight=False)
        fitted = make_pipeline(*steps).fit(x, y, sample_weight=weights)[0]
    assert_close(fitted.components_, sklearn.decomposition.PCA(2).fit(x.repeat(weights, axis=0)).components_)


def test_frames_keep_their_index_and_may_mix_types():
    columns = {"a": [1, 4, 2, 8], "b": [True, False, True, True], "c": pd.array([3, 1, 4, 1], "Int64")}
    table = pd.DataFrame(columns, index=list("wxyz"))
    ours, theirs = (kind(2).set_output(transform="pandas") for kind in (PCA, sklearn.decomposition.PCA))
    pd.testing.assert_frame_equal(ours.fit_transform(table), theirs.fit_transform(table))


def test_what_pca_would_advise_on_passes_in_silence():
    x = correlated(50, 3) * [1, 1, 1e4]
    table = pd.DataFrame(x, columns=list("abc")).assign(id=range(50), constant=7, total=x.sum(axis=1))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert PCA(6).fit_transform(table).shape == (50, 6)


@pytest.mark.parametrize("method", ["fit", "partial_fit", "transform", "score"])
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array, sp.lil_matrix])
@pytest.mark.parametrize(("cell", "word"), [(np.nan, "NaN"), (np.inf, "infinity"), (-np.inf, "infinity")])
def test_a_bad_cell_gets_scikit_learns_error_and_spoils_nothing(cell, word, container, method):
    x = np.column_stack([correlated(30, 3), np.zeros(30)])
    model = PCA(2).fit(x)
    before = pickle.dumps(model)
    x[17, 3] = cell  # in a column that no component uses
    with pytest.raises(ValueError, match=f"Input X contains {word}"):
        getattr(model, method)(container(x))
    assert pickle.dumps(model) == before


def test_a_gap_is_never_dropped():
    x = correlated(30, 3)
    x[0, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        PCA().fit(x, sample_weight=np.arange(30))
    with sklearn.config_context(assume_finite=True), refused("fit.gap_refused", column="x2"):
        PCA().fit(x)


@pytest.mark.parametrize(
    ("options", "weights", "key", "values"),
    [
        ({"n_components": 1.0}, None, "estimator.n_components", {"value": 1.0}),
        ({"n_components": -1}, None, "estimator.n_components", {"value": -1}),
        ({"n_components": "auto"}, None, "estimator.n_components", {"value": "auto"}),
        ({"n_components": 5}, None, "estimator.too_many", {"most": 4}),
        ({"n_components": "mle"}, None, "estimator.mle_needs_rows", {"n": 4, "p": 6}),
        ({"whiten": "no"}, None, "common.one_of", {"value": "no"}),
        ({"svd_solver": "ful"}, None, "common.one_of", {"value": "ful"}),
        ({}, [1, 2], "estimator.weights_shape", {"n": 4}),
        ({}, [0.25] * 4, "fit.weights_too_small", {"total": 1}),
    ],
)
def test_bad_arguments_are_named(options, weights, key, values):
    with refused(key, **values):
        PCA(**options).fit(correlated(4, 6), sample_weight=weights)


@pytest.mark.parametrize("weight", [-2, np.nan])
def test_a_bad_weight_gets_scikit_learns_error(weight):
    with pytest.raises(ValueError, match="sample_weight"):
        PCA().fit(correlated(4, 6), sample_weight=[1, weight, 1, 1])


def test_use_before_fit_or_with_the_wrong_scores():
    assert not hasattr(PCA(), "loadings_")
    with pytest.raises(NotFittedError):
        PCA().get_precision()
    with refused("estimator.scores_width", found=3):
        PCA(2).fit(correlated(9, 3)).inverse_transform(np.ones((1, 3)))


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_pickle_does_not_grow_with_the_rows(method):
    few, many = (len(pickle.dumps(getattr(PCA(2), method)(correlated(n, 8)))) for n in (300, 30_000))
    assert few == many


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
def test_the_table_is_neither_copied_nor_changed(dtype):
    x = np.random.default_rng(0).integers(0, 200, (400_000, 40), np.uint8).astype(dtype)
    x.flags.writeable = False
    PCA(1).fit_transform(x[:100])  # so that imports are not counted
    tracemalloc.start()
    PCA(1, copy=False).fit_transform(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size * 2


@pytest.mark.slow
def test_without_scikit_learn_the_error_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import eigenlens.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert b"eigenlens[sklearn]" in done.stderr.splitlines()[-1]
