"""Polychoric correlations. The reference maximises each pair's likelihood with SciPy."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from oracles import assert_close, codes
from refusals import offered, refused
from scipy import optimize, special, stats
from simulated import grouped, with_gaps

from eigenlens import load, merge, pca
from eigenlens._fit.estimates.polychoric import information, polychoric_matrix

ANSWERS = pd.DataFrame(np.digitize(grouped(150, 4, [1.2]), [-1.5, 0, 0.5, 2]) + 1.0, columns=list("abcd"))


def most_likely(counts):
    """The two-step estimate, with the bivariate normal distribution from Owen's T function."""
    counts = np.asarray(counts, float)
    h, k = (
        np.clip(stats.norm.ppf(np.r_[0, counts.sum(axis=axis).cumsum() / counts.sum()].clip(0, 1)), -9, 9)
        + 1e-12
        for axis in (1, 0)
    )
    h = h[:, None]

    def surprise(rho):
        root = np.sqrt(1 - rho**2)
        owen = special.owens_t(h, (k - rho * h) / (h * root)) + special.owens_t(k, (h - rho * k) / (k * root))
        below = (stats.norm.cdf(h) + stats.norm.cdf(k) - (h * k < 0)) / 2 - owen
        return -(counts * np.log(np.diff(np.diff(below, axis=0)).clip(1e-300))).sum()

    return optimize.minimize_scalar(surprise, bounds=(-0.999, 0.999), options={"xatol": 1e-9}).x


def rows_of(counts):
    return np.repeat(np.indices(np.shape(counts)).reshape(2, -1).T, np.ravel(counts), axis=0).astype(float)


@pytest.mark.parametrize(
    "counts",
    [
        [[40, 10], [15, 35]],
        [[1, 50], [200, 3]],
        [[300, 9, 0], [8, 200, 7], [1, 11, 90]],
        [[5, 0, 9, 1], [0, 7, 0, 12]],
        [[30, 1, 30], [1, 90, 2], [25, 2, 31]],
    ],
)
def test_a_pair_has_its_most_likely_correlation(counts):
    assert polychoric_matrix(rows_of(counts))[0, 1] == pytest.approx(most_likely(counts), abs=1e-6)


def test_an_empty_cell_does_not_make_a_correlation_perfect():
    result = pca(rows_of([[170, 20], [10, 0]]), polychoric=True)
    assert result.covariance.iloc[0, 1] == pytest.approx(most_likely([[170.5, 19.5], [9.5, 0.5]]), abs=1e-6)
    assert "empty-cells" in codes(result, "info")
    assert polychoric_matrix(rows_of(40 * np.eye(4, dtype=int)))[0, 1] > 0.98


def test_one_careless_row_does_not_hold_down_a_high_correlation():
    """Its cell's probability is under 1e-14. The expected value is from SciPy's conditional normal tails."""
    latent = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.97], [0.97, 1]], 3000)
    edges = np.array([-9, -1.5, -0.7, 0, 0.7, 1.5, 9])
    counts = np.histogram2d(*latent.T, [edges, edges])[0].astype(int)
    counts[0, -1] += 1
    h, k = (np.r_[-9, stats.norm.ppf(counts.sum(axis).cumsum()[:-1] / 3001), 9] for axis in (1, 0))
    nodes, weights = np.polynomial.legendre.leggauss(100)
    x = (h[:-1, None] + np.diff(h)[:, None] * (nodes + 1) / 2)[:, :, None]

    def surprise(rho):
        z = (k - rho * x) / np.sqrt(1 - rho**2)
        between = np.where(z[..., :-1] > 0, -np.diff(special.ndtr(-z)), np.diff(special.ndtr(z)))
        return -(counts * np.log((weights[:, None] * stats.norm.pdf(x) * between).sum(axis=1))).sum()

    expected = optimize.minimize_scalar(surprise, bounds=(0.5, 0.98)).x
    assert polychoric_matrix(rows_of(counts))[0, 1] == pytest.approx(expected, abs=1e-3)


def test_only_the_order_of_the_answers_counts_and_a_constant_is_left_alone():
    result = pca((ANSWERS**3).assign(e=2), 2, polychoric=True, as_is=True)
    assert_close(result.loadings[:4], pca(ANSWERS, 2, polychoric=True).loadings)
    assert_close(result.scores, stats.zscore(ANSWERS**3, ddof=1) @ result.eigenvectors[:4].to_numpy())


@pytest.mark.parametrize("missing", ["auto", "drop", "pairwise"])
def test_gaps(missing):
    table = pd.DataFrame(with_gaps(ANSWERS, 0.1), columns=ANSWERS.columns)
    result, used = (
        pca(table, 1, polychoric=True, missing=missing),
        table.dropna() if missing == "drop" else table,
    )
    assert result.covariance.loc["a", "b"] == pytest.approx(
        most_likely(pd.crosstab(used.a, used.b)), abs=1e-6
    )
    assert result.scores["PC1"].count() == (150 if missing == "auto" else len(table.dropna()))


def test_weights_and_every_source_give_the_same_matrix(tmp_path):
    counts = np.arange(150) % 3
    expected, table = polychoric_matrix(ANSWERS.to_numpy().repeat(counts, axis=0)), ANSWERS.assign(w=counts)
    table.to_csv(tmp_path / "t.csv", index=False)
    for data, weights in (
        (tmp_path / "t.csv", "w"),
        (dd.from_pandas(table, 3), "w"),
        (sp.csr_array(ANSWERS - 1), counts),
    ):
        assert_close(pca(data, polychoric=True, weights=weights).covariance, expected)


def test_a_matrix_that_is_not_positive_definite_is_repaired():
    result = pca((grouped(30, 12, [2]) > 0) * 1, polychoric=True)
    assert "not-positive-definite" in codes(result, "warning")
    assert_close(np.diag(result.covariance), np.ones(12))
    assert np.linalg.eigvalsh(result.covariance)[0] > -1e-12


def test_the_information_of_a_split_at_the_median_is_two_over_pi():
    assert information(np.zeros(1)) == pytest.approx(2 / np.pi)


def test_a_saved_model_knows_that_its_loadings_are_latent(tmp_path):
    pca(ANSWERS, polychoric=True).save(tmp_path / "m.json")
    assert load(tmp_path / "m.json")._fit.estimate.latent
    with refused("merge.polychoric"):
        merge(load(tmp_path / "m.json"), ANSWERS[:9])


def test_what_does_not_suit_it_is_refused():
    table = ANSWERS.assign(age=np.arange(150) * 7 % 13)
    with refused("polychoric.too_many_values", columns=["age"]) as caught:
        pca(table, polychoric=True)
    assert pca(table, polychoric=True, **offered(caught.value)[0]).variables == list("abcd")
    with refused("sources.option_once") as caught:
        pca(iter([ANSWERS]), polychoric=True, missing="pairwise")
    assert offered(caught.value) == [{"unset": ["missing", "polychoric"]}]
