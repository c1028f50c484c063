"""``convert`` against the tools themselves: the Python ones as installed, and R's as they printed."""

import numpy as np
import pandas as pd
import prince
import pytest
import sklearn.decomposition
import statsmodels.multivariate.pca
from oracles import assert_close, correlated
from refusals import refused
from sklearn.preprocessing import StandardScaler

from eigenlens import convert, pca

MARKS = [[2, 2, 3, 1], [9, 8, 10, 9], [8, 3, 2, 7], [7, 1, 3, 8], [2, 9, 8, 2], [5, 4, 5, 5]]
# From R 4.5.3, FactoMineR 2.13 and psych 2.6.1, for two components of MARKS: the eigenvalues, the loadings
# of the third variable, and the scores of the second row.
PRINTED = [
    ("prcomp", False, [[20.187253, 19.422156], [0.610565, 0.340091], [7.751194, -0.92389]]),
    ("princomp", False, [[16.822711, 16.18513], [0.610565, -0.340091], [7.751194, 0.92389]]),
    ("factominer", False, [[16.822711, 16.18513], [2.504264, -1.368212], [7.751194, 0.92389]]),
    ("psych", False, [[20.187253, 19.422156], [2.743284, -1.498801], [1.725162, 0.209639]]),
    ("prcomp", True, [[2.003264, 1.896782], [0.318871, 0.632719], [2.197467, 1.088547]]),
    ("princomp", True, [[2.003264, 1.896782], [0.318871, -0.632719], [2.407204, -1.192444]]),
    ("factominer", True, [[2.003264, 1.896782], [0.45132, 0.871404], [2.407204, 1.192444]]),
    ("psych", True, [[2.003264, 1.896782], [0.45132, 0.871404], [1.552577, 0.790385]]),
]
# FactoMineR again, with row.w = c(1, 3, 2, 1, 4, 1).
PRINTED_WITH_WEIGHTS = [
    (False, [[20.37442, 16.673654], [-1.358384, 2.701804], [2.389802, 6.129642]]),
    (True, [[2.153286, 1.771722], [-0.492019, 0.85395], [0.651639, 2.034517]]),
]


def excerpt(converted):
    return np.array([converted.eigenvalues, converted.loadings.iloc[2], converted.scores.iloc[1]])


def assert_same(converted, eigenvalues, loadings, scores, *, any_sign=False):
    signs = np.sign((converted.loadings.to_numpy() * np.asarray(loadings)).sum(axis=0)) if any_sign else 1
    assert_close(converted.eigenvalues, eigenvalues)
    assert_close(converted.loadings * signs, loadings)
    assert_close(converted.scores * signs, scores)


@pytest.mark.parametrize(("tool", "scale", "printed"), PRINTED)
def test_as_r_printed_it(tool, scale, printed):
    found = excerpt(convert(pca(MARKS, 2, scale=scale).flip(1), tool))
    if tool == "prcomp":  # the only one of these without a rule for signs
        found[1:] *= np.sign(found[1] * printed[1])
    np.testing.assert_allclose(found, printed, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("scale", "printed"), PRINTED_WITH_WEIGHTS)
def test_as_factominer_printed_it_with_weights(scale, printed):
    found = excerpt(convert(pca(MARKS, 2, scale=scale, weights=[1, 3, 2, 1, 4, 1]), "factominer"))
    np.testing.assert_allclose(found, printed, rtol=0, atol=1e-6)


@pytest.fixture(params=["all", "few", "wide", "weights", "constant"])
def case(request):
    """A table, a number of components and frequencies."""
    x = correlated(6, 9) if request.param == "wide" else correlated(25, 5) * [1, 4, 0.5, 2, 1] + 7
    if request.param == "constant":
        x[:, 1] = 3
    weights = np.arange(len(x)) % 3 + 1 if request.param == "weights" else np.ones(len(x), int)
    return x, 5 if request.param == "all" else 2, weights


@pytest.mark.parametrize("scale", [False, True])
def test_as_scikit_learn_gives_it(case, scale):
    x, k, weights = case
    prepared = StandardScaler(with_std=scale).fit(x.repeat(weights, axis=0)).transform(x)
    theirs = sklearn.decomposition.PCA(k, svd_solver="full").fit(prepared.repeat(weights, axis=0))
    found = convert(pca(x, k, scale=scale, weights=weights), "sklearn")
    assert_same(found, theirs.explained_variance_, theirs.components_.T, theirs.transform(prepared))


@pytest.mark.parametrize("scale", [False, True])
def test_as_statsmodels_gives_it(case, scale):
    x, k, weights = case
    varying = x.std(axis=0) > 0  # it cannot standardise a constant column
    theirs = statsmodels.multivariate.pca.PCA(x.repeat(weights, axis=0)[:, varying], k, standardize=scale)
    loadings = np.zeros((x.shape[1], k))
    loadings[varying] = theirs.loadings
    found = convert(pca(x, k, scale=scale, weights=weights), "statsmodels")
    assert_same(found, theirs.eigenvals, loadings, theirs.factors[weights.cumsum() - 1], any_sign=True)


@pytest.mark.parametrize("scale", [False, True])
def test_as_prince_gives_it(case, scale):
    x, k, weights = case
    table = pd.DataFrame(x).add_prefix("v")
    theirs = prince.PCA(n_components=k, rescale_with_std=scale, engine="scipy").fit(
        table, sample_weight=weights
    )
    found = convert(pca(x, k, scale=scale, weights=weights), "factominer")
    assert_same(
        found, theirs.eigenvalues_, theirs.column_coordinates_, theirs.transform(table), any_sign=True
    )


def test_names_blank_rows_and_flips_carry_over():
    table = pd.DataFrame(MARKS, list("uvwxyz"), list("abcd"), dtype=float)
    table.loc["w", "b"] = np.nan
    result = pca(table, 2).flip("PC2")
    found = convert(result, "prcomp")
    pd.testing.assert_frame_equal(found.scores, result.scores)
    pd.testing.assert_frame_equal(found.loadings, result.eigenvectors)
    assert found.scores.loc["w"].isna().all()


def test_a_tie_for_the_largest_entry_goes_to_the_first():
    for seed in range(10):
        assert (convert(pca(correlated(9, 2, seed), scale=True), "sklearn").loadings.iloc[0] > 0).all()


def test_it_prints_the_tool_and_its_numbers():
    text = str(convert(pca(MARKS), "FactoMineR"))
    assert all(part in text for part in ("FactoMineR", "16.82", "2.504"))


@pytest.mark.parametrize("tool", ["spss", "prince", None, ["psych"]])
def test_an_unknown_tool_gets_the_list(tool):
    with refused("convert.no_such_tool"):
        convert(pca(MARKS), tool)


@pytest.fixture
def with_categories():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"a": rng.choice(list("xyz"), 30), "b": rng.choice(list("stuv"), 30), "c": rng.normal(size=30)}
    )


def test_categories_alone_are_given_as_by_the_mca_of_prince(with_categories):
    table = with_categories[["a", "b"]]
    ours, theirs = convert(pca(table, 2, mixed=True), "factominer"), prince.MCA(2, engine="scipy").fit(table)
    signs = np.sign((ours.scores.to_numpy() * theirs.row_coordinates(table).to_numpy()).sum(axis=0))
    assert_close(ours.eigenvalues, theirs.eigenvalues_)
    assert_close(ours.scores * signs, theirs.row_coordinates(table))
    assert_close(ours.loadings * signs, theirs.column_coordinates(table))


def test_beside_numbers_a_category_is_at_the_mean_of_its_rows(with_categories):
    ours = convert(result := pca(with_categories, 2, mixed=True), "factominer")
    assert_close(ours.loadings[1:4], ours.scores.groupby(with_categories["a"]).mean())
    assert_close(ours.loadings.loc["c"], ours.scores.corrwith(with_categories["c"]))
    with refused("convert.no_categories"):
        convert(result, "prcomp")
