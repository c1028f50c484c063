import numpy as np
import pytest
from refusals import refused
from scipy import stats
from simulated import grouped, with_gaps

from eigenlens import adequacy, pca


def test_kmo_uses_the_correlations_of_regression_residuals():
    x = grouped(80, 5, [2, 1])
    x -= x.mean(axis=0)
    partial = np.zeros((5, 5))
    for i, j in zip(*np.triu_indices(5, 1), strict=True):
        others = np.delete(x, [i, j], axis=1)
        left = x[:, [i, j]] - others @ np.linalg.lstsq(others, x[:, [i, j]])[0]
        partial[i, j] = partial[j, i] = np.corrcoef(left.T)[0, 1]
    shared, private = ((np.corrcoef(x.T) - np.eye(5)) ** 2).sum(axis=0), (partial**2).sum(axis=0)
    found = adequacy(pca(x * [1e9, 1, 1e-9, 1, 1], 1))
    np.testing.assert_allclose(found.msa, shared / (shared + private))
    assert found.kmo == pytest.approx(shared.sum() / (shared + private).sum())
    assert f"{found.kmo:.3f}" in repr(found)


def test_bartletts_test_follows_its_formula():
    x = grouped(100, 4, [0])
    chi2 = -(99 - 13 / 6) * np.log(np.linalg.det(np.corrcoef(x.T)))
    found = adequacy(pca(x))
    np.testing.assert_allclose([found.chi2, found.p_value], [chi2, stats.chi2(6).sf(chi2)])


@pytest.mark.slow
def test_bartletts_p_values_are_uniform_for_unrelated_variables_with_gaps():
    tables = (with_gaps(grouped(100, 4, [0], seed), 0.2, seed + 500) for seed in range(200))
    p_values = [adequacy(pca(x, missing="pairwise")).p_value for x in tables]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_a_constant_column_is_blank_and_not_counted():
    x = grouped(50, 4, [2])
    found = adequacy(pca(np.column_stack([x, np.ones(50)])))
    assert (found.df, found.chi2) == (6, pytest.approx(adequacy(pca(x)).chi2))
    assert found.msa.isna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_singular_matrix_is_refused_with_the_columns_involved(kind):
    x = grouped(50, 4, [2]) + 100
    with refused("stats.singular", columns=["x1", "x2", "x5"]):
        adequacy(pca(np.column_stack([x, x[:, 0] + x[:, 1]]).astype(kind), 2))


@pytest.mark.parametrize(("n", "p", "cause"), [(10, 10, "rows"), (10, 1, "two")])
def test_too_small_a_table_is_refused(n, p, cause):
    with refused(f"stats.adequacy_needs_{cause}"):
        adequacy(pca(grouped(n, p, [1])))
