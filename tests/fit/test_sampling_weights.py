import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from refusals import offered, refused
from simulated import grouped, with_gaps

import eigenlens
from eigenlens import pca
from eigenlens._fit.model import fit_of
from eigenlens._stats.counting.count import against_noise


def survey_weights(n, seed=0):
    return np.random.default_rng([seed, 7]).lognormal(0, 0.9, n)


def sampled(x, weights, *count, **options):
    return pca(x, *count, weights=weights, weight_kind="sampling", **options)


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_the_matrix_is_numpys_whatever_the_size_of_the_weights(size):
    x, w = with_gaps(grouped(80, 4, [2]), 0.03), survey_weights(80)
    whole = ~np.isnan(x).any(axis=1) & (np.arange(80) != 5)
    result = sampled(x, w * size, supplementary_rows=5)
    np.testing.assert_allclose(result.covariance, np.cov(x[whole].T, aweights=w[whole]))
    n, r = w[whole].sum() ** 2 / (w[whole] ** 2).sum(), pca(x[whole], scale=True, weights=w[whole]).covariance
    assert eigenlens.adequacy(result).chi2 == pytest.approx(-(n - 1 - 13 / 6) * np.log(np.linalg.det(r)))


@pytest.mark.slow
@pytest.mark.parametrize("missing", ["drop", "pairwise", "impute"])
def test_every_source_gives_the_same_answers(missing, tmp_path):
    x, w = with_gaps(grouped(90, 5, [2, 1]), 0.03), survey_weights(90)
    table = pd.DataFrame(x).add_prefix("v").assign(w=1000 * w)
    table.to_csv(tmp_path / "t.csv", index=False)

    def answers(data, weights):
        result = sampled(data, weights, 2, missing=missing)
        counts = eigenlens.choose_components(result).counts
        sure = eigenlens.bootstrap(result, 50).eigenvalues.to_numpy().ravel()
        return [*result.eigenvalues, *counts, *sure, eigenlens.outliers(result).q_limit]

    expected = answers(x, w)
    for data, weights in (
        (tmp_path / "t.csv", "w"),
        (dd.from_pandas(table, 3), "w"),
        (sp.csr_array(x), w / 50),
    ):
        np.testing.assert_allclose(answers(data, weights), expected, rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p"), [(200, 6), (200, 40), (60, 150)])
def test_weighted_noise_seldom_passes_the_line(n, p):
    """With many variables, Kish's n alone would let about half of these tables pass."""
    w = survey_weights(n)
    line = against_noise(fit_of(sampled(grouped(n, p, [0]), w, scale=True)))[1]
    largest = [sampled(grouped(n, p, [0], seed), w, 1, scale=True).eigenvalues.iloc[0] for seed in range(100)]
    assert np.mean(largest > line[0]) <= 0.08
    assert eigenlens.choose_components(sampled(grouped(n, p, [1.5, 1.5]), w, scale=True)).recommended == 2


@pytest.mark.slow
def test_limits_intervals_and_tests_keep_their_levels():
    alarms, covered, significant = [], [], []
    for seed in range(60):
        w = survey_weights(80, seed)
        result = sampled(grouped(80, 5, [0], seed) * [3, 1, 1, 1, 1], w, 1)
        found = eigenlens.outliers(result, level=0.95)
        alarms.append((found.table[["t2", "q"]] > [found.t2_limit, found.q_limit]).mean())
        lower, upper = eigenlens.bootstrap(result, 200).eigenvalues.iloc[0]
        covered.append(lower < 9 < upper)
        significant.append(eigenlens.describe(result, w > 1).tests["p_value"].iloc[0] < 0.05)
    np.testing.assert_allclose(np.mean(alarms, axis=0), 0.05, atol=0.015)
    assert np.mean(covered) >= 0.85
    assert np.mean(significant) <= 0.12


def test_the_bootstrap_draws_rows_evenly_with_their_weights():
    x, w, rng = grouped(300, 3, [2]), survey_weights(300), np.random.default_rng(1)
    draws = [rng.integers(300, size=300) for _ in range(1000)]
    logs = np.log([np.linalg.eigvalsh(np.cov(x[rows].T, aweights=w[rows]))[-1] for rows in draws])
    lower, upper = eigenlens.bootstrap(sampled(x, w, 1)).eigenvalues.iloc[0]
    assert np.log(upper / lower) / 2 == pytest.approx(1.96 * logs.std(), rel=0.1)


def test_ties_go_by_the_effective_number_of_rows():
    x, w = grouped(60, 2, [0]), 1e4 * survey_weights(60)
    x = x @ np.linalg.inv(np.linalg.cholesky(np.cov(x.T, aweights=w))).T * [1.05, 1]
    assert "tied-components" in codes(sampled(x, w))
    assert "tied-components" not in codes(pca(x, weights=w, weight_kind="frequency"))


def test_a_saved_model_keeps_the_limits_but_cannot_be_merged(tmp_path):
    x = grouped(60, 4, [2])
    result = sampled(x, survey_weights(60), 1)
    result.save(tmp_path / "m.json")
    assert (
        eigenlens.outliers(eigenlens.load(tmp_path / "m.json"), x).q_limit
        == eigenlens.outliers(result, x).q_limit
    )
    for attempt in (
        lambda: eigenlens.merge(pca(x), result),
        lambda: result.save(tmp_path / "m.json", mergeable=True),
    ):
        with refused("weights.sampling_not_mergeable"):
            attempt()


@pytest.mark.parametrize("given", [pd.DataFrame, lambda table: iter([table[:7], table[7:]])])
@pytest.mark.parametrize("solver", ["auto", "qr"])
def test_weights_of_no_stated_kind_go_by_their_values(given, solver):
    table, counts = pd.DataFrame(grouped(20, 3, [1])).add_prefix("v"), np.array([1, 8] * 10)

    def fit(weights, **options):
        return pca(given(table.assign(w=weights)), weights="w", solver=solver, **options)

    np.testing.assert_allclose(fit(counts).covariance, np.cov(table.T, fweights=counts))
    assert "weights-not-counts" not in codes(fit(counts))
    shares = np.r_[counts[:-1], 2.5]  # only the last is not whole
    np.testing.assert_allclose(fit(shares).covariance, np.cov(table.T, aweights=shares))
    (note,) = (note for note in fit(shares).notes if note.code == "weights-not-counts")
    assert "weights-not-counts" not in codes(fit(shares, **offered(note)[0]))
    with refused("weights.large", mean=450) as caught:
        fit(100 * counts)
    for changes, kind in zip(offered(caught.value), ("aweights", "fweights"), strict=True):
        expected = np.cov(table.T, **{kind: 100 * counts})
        np.testing.assert_allclose(fit(100 * counts, **changes).covariance, expected)


def test_a_kind_that_cannot_apply_is_refused():
    table = pd.DataFrame(grouped(20, 3, [1])).add_prefix("v").assign(w=0.01)
    with refused("weights.kind_without_weights"):
        pca(table, weight_kind="sampling")
    with refused("common.one_of"):
        pca(table, weights="w", weight_kind="survey")
    with refused("fit.weights_too_small") as caught:
        pca(table, weights="w", weight_kind="frequency")
    assert offered(caught.value) == [{"weight_kind": "sampling"}]
