import numpy as np
import pytest
from refusals import refused
from simulated import grouped
from spoken import said

from eigenlens import pca, rotate

METHODS = ["varimax", "promax", "oblimin"]


@pytest.fixture(scope="module")
def table():
    general = np.random.default_rng(7).normal(size=(300, 1))
    return grouped(300, 11, [2, 1.5, 1]) + general * np.linspace(0.3, 1.2, 11)


def assert_same_columns(found, expected, atol):
    found = np.asarray(found)
    expected = expected[:, abs(np.corrcoef(found.T, expected.T)[:3, 3:]).argmax(axis=1)]
    np.testing.assert_allclose(found, expected * np.sign((found * expected).sum(axis=0)), atol=atol)


def by_statsmodels(loadings, normalize, *method):
    rotation = pytest.importorskip("statsmodels.multivariate.factor_rotation")
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True) if normalize else 1
    return rotation.rotate_factors(loadings / lengths, *method, tol=1e-7, max_tries=2000)[0] * lengths


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(("method", "theirs"), [("varimax", "varimax"), ("oblimin", "quartimin")])
def test_rotations_agree_with_statsmodels(table, method, theirs, normalize):
    result = pca(table, 3, scale=True)
    expected = by_statsmodels(result.loadings.to_numpy(), normalize, theirs)
    assert_same_columns(rotate(result, method, normalize=normalize).loadings, expected, 1e-6)


def test_promax_is_the_regression_of_fourth_powers_on_the_varimax_loadings(table):
    result = pca(table, 3, scale=True)
    a = by_statsmodels(result.loadings.to_numpy(), True, "varimax")
    fit = np.linalg.solve(a.T @ a, a.T @ (np.sign(a) * a**4))
    expected = a @ fit * np.sqrt(np.linalg.inv(fit.T @ fit).diagonal())
    assert_same_columns(rotate(result, "promax").loadings, expected, 1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [False, True])
def test_the_tables_describe_the_rotated_scores(table, method, scale):
    result = pca(table, 3, scale=scale)
    found = rotate(result, method)
    standardised = (table - table.mean(axis=0)) / table.std(axis=0, ddof=1)
    np.testing.assert_allclose(found.loadings.T, np.linalg.lstsq(found.scores, standardised)[0], atol=1e-10)
    np.testing.assert_allclose(found.structure, np.corrcoef(table.T, found.scores.T)[:11, 11:], atol=1e-10)
    np.testing.assert_allclose(found.correlations, np.cov(found.scores.T), atol=1e-10)
    assert found.variance.sum() == pytest.approx(result.communalities.sum())
    assert found.variance.is_monotonic_decreasing
    assert (found.loadings.sum() > 0).all()
    assert ("stats.rotated_correlations" in said(found)) == (method != "varimax")


@pytest.mark.parametrize("method", METHODS)
def test_flips_and_constant_columns_change_nothing(table, method):
    padded = rotate(pca(np.column_stack([table, np.ones(300)]), 3).flip(2), method)
    plain = rotate(pca(table, 3), method)
    np.testing.assert_allclose(padded.loadings[:11], plain.loadings, atol=1e-6)
    np.testing.assert_allclose(padded.scores, plain.scores, atol=1e-5)
    assert padded.loadings.iloc[11].isna().all()


def test_varimax_leaves_a_start_at_which_the_gradient_is_zero():
    # Two variables at the angle θ end up (90° − θ) / 2 from an axis each.
    x = grouped(50, 2, [1])
    angle = (np.pi / 2 - np.arccos(np.corrcoef(x.T)[0, 1])) / 2
    expected = [[np.cos(angle), np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    np.testing.assert_allclose(rotate(pca(x, scale=True)).loadings, expected)


def test_what_cannot_be_rotated_is_refused(table):
    with refused("stats.rotate_needs_two"):
        rotate(pca(table, 1))
    with refused("common.one_of", value="quartimax"):
        rotate(pca(table, 2), "quartimax")


def test_new_rows_are_scored_as_the_fitted_ones_were(table):
    result = pca(table, 3, scale=True)
    np.testing.assert_allclose(
        rotate(result.model, "oblimin").transform(table[:5]), rotate(result, "oblimin").scores[:5]
    )


def test_the_table_is_sorted_by_component_and_size_with_small_weights_blank(table):
    result = pca(np.column_stack([np.ones(len(table)), table]), 3, scale=True)
    found = rotate(result, "promax")
    printed, sizes = found.table(hide=0.4), found.loadings.dropna().abs()
    expected = sorted(sizes.index, key=lambda name: (sizes.loc[name].idxmax(), -sizes.loc[name].max()))
    assert printed.index.tolist() == [*expected, "x1"]
    assert printed.loc[sizes.index, sizes.columns].notna().equals(sizes >= 0.4)
    np.testing.assert_allclose(printed["communality"], result.communalities[printed.index])
    assert found.table(hide=0).drop("x1").notna().all(axis=None)
    assert "stats.communality" in said(found)
    with refused("stats.hide_range"):
        found.table(hide=30)


def test_hundreds_of_components_are_refused_at_once():
    with refused("stats.rotate_fewer"):
        rotate(pca(grouped(260, 250, [1])))


def test_supplementary_loadings_are_correlations_with_the_rotated_scores():
    x = grouped(80, 7, [2, 1.5])
    found = rotate(pca(x, 2, supplementary="x7"), "oblimin")
    expected = [np.corrcoef(x[:, 6], found.scores[name])[0, 1] for name in ("RC1", "RC2")]
    np.testing.assert_allclose(found.supplementary_loadings.loc["x7", ["RC1", "RC2"]], expected)
