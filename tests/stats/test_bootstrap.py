import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from refusals import refused
from simulated import eigenpairs, grouped, true_matrix, with_gaps
from spoken import said

from eigenlens import bootstrap, pca
from eigenlens._stats.resampling import bootstrap as module
from eigenlens._stats.resampling import intervals


def resampled_both_ways(x, count, scale, data=None):
    """Five resamples by the batched route, and by NumPy on the drawn rows themselves."""
    result = pca(x if data is None else data, count, scale=scale)
    resampler, part, *_ = module._prepare(result._fit, result._fit.source, 0)
    counts = module._counts(part, 5, np.random.default_rng(0))
    matrices = [(np.corrcoef if scale else np.cov)(x.repeat(c.astype(int), axis=0).T) for c in counts]
    values, vectors, loadings = map(np.array, zip(*(eigenpairs(m, count) for m in matrices), strict=True))
    cosines = (vectors * result.eigenvectors.to_numpy()).sum(axis=1)
    return resampler(counts), values, abs(cosines), loadings * np.sign(cosines)[:, None]


@pytest.mark.slow
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("n", "p"), [(100, 6), (20, 250)])
def test_each_resample_is_the_pca_of_the_rows_drawn(n, p, scale):
    x = grouped(n, p, [3, 1.5, 1]) * np.linspace(1, 2, p) + 1000
    draws, values, cosines, loadings = resampled_both_ways(x, 3, scale)
    np.testing.assert_allclose(draws.values, values, rtol=1e-5)
    np.testing.assert_allclose(draws.cosines, cosines, atol=1e-4)
    np.testing.assert_allclose(draws.loadings, loadings, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_the_approximation_for_many_variables_is_far_inside_the_sampling_error(scale, form):
    x = grouped(400, 200, [2, 1]) + np.eye(200)[0] * 1e6
    draws, values, cosines, loadings = resampled_both_ways(x, 2, scale, form(x))
    assert abs(draws.values - values).max() < 0.05 * values.std(axis=0).min()
    assert abs(draws.loadings - loadings).max() < 0.1 * loadings.std(axis=0).mean()
    np.testing.assert_allclose(draws.cosines, cosines, atol=1e-3)


def coverage(n, p, strengths, scale, rounds, missing="drop"):
    """The shares of the intervals, for eigenvalues and for loadings, that hold the population's value."""
    values, vectors, loadings = eigenpairs(true_matrix(p, strengths, scale), len(strengths))
    value_hits, loading_hits = [], []
    for seed in range(rounds):
        x = with_gaps(grouped(n, p, strengths, seed), 0 if missing == "drop" else 0.2, seed + 1000)
        result = pca(x, len(strengths), scale=scale, missing=missing)
        found = bootstrap(result, 200)
        truth = loadings * np.sign((result._fit.basis.vectors * vectors).sum(axis=0))
        value_hits.append((found._found.values[:, 0] <= values) & (values <= found._found.values[:, 1]))
        loading_hits.append((found._found.loadings[0] <= truth) & (truth <= found._found.loadings[1]))
    return np.mean(value_hits), np.mean(loading_hits)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p", "scale"), [(50, 7, False), (50, 15, True)])
def test_intervals_cover_at_their_rate(n, p, scale):
    for share in coverage(n, p, [2, 1], scale, 80):
        assert 0.91 < share < 0.985


@pytest.mark.slow
@pytest.mark.parametrize("missing", ["pairwise", "impute"])
def test_intervals_cover_when_there_are_gaps(missing):
    for share in coverage(120, 7, [2, 1], True, 30, missing):
        assert share > 0.9


def test_intervals_from_a_sample_have_the_width_for_all_the_rows(monkeypatch):
    monkeypatch.setattr(module, "_SAMPLE", (4000, 4000))
    result = pca(grouped(100_000, 4, [3, 1]), 2)
    found = bootstrap(result)
    # For normal rows, ln λ has the standard error √(2/n) (Anderson, 1963).
    half_widths = np.log(found.eigenvalues["upper"] / result.eigenvalues)
    np.testing.assert_allclose(half_widths, 1.96 * np.sqrt(2 / 100_000), rtol=0.12)
    assert said(found)["stats.bootstrap_sample"]["m"] == 4000


def test_weights_in_the_millions_count_as_that_many_rows():
    result = pca(grouped(2000, 4, [3, 1]), 2, weights=np.full(2000, 5e6 + 0.5), weight_kind="frequency")
    half_widths = np.log(bootstrap(result).eigenvalues["upper"] / result.eigenvalues)
    np.testing.assert_allclose(half_widths, 1.96 * np.sqrt(2 / 1e10), rtol=0.12)


def test_small_components_in_mixed_units_keep_their_intervals():
    result = pca(grouped(400, 30, [0]) * np.logspace(-7, 7, 30))
    found = bootstrap(result, 100)
    assert found.stable.all()
    assert (found.eigenvalues["upper"] / found.eigenvalues["lower"]).between(1.15, 1.8).all()


def test_axes_that_trade_places_are_unstable_and_named():
    noise = np.random.default_rng(0).normal(size=(400, 4))
    found = bootstrap(pca(np.linalg.qr(noise - noise.mean(axis=0))[0] * [9, 3.01, 3, 1]))
    assert found.stable.tolist() == [True, False, False, True]
    assert said(found)["stats.unstable"]["names"] == ["PC2", "PC3"]


def test_a_flip_mirrors_the_intervals_and_a_seed_repeats_them():
    result = pca(grouped(80, 5, [2, 1]), 2)
    found, flipped = bootstrap(result, 200), bootstrap(result.flip(2), 200)
    np.testing.assert_allclose(flipped.loadings_upper["PC2"], -found.loadings_lower["PC2"], atol=1e-6)
    pd.testing.assert_frame_equal(bootstrap(result, 200).eigenvalues, found.eigenvalues, check_exact=True)
    assert not bootstrap(result, 200, seed=1).eigenvalues.equals(found.eigenvalues)


def test_constant_and_rare_columns_and_lost_components_leave_finite_intervals():
    x = np.column_stack([grouped(7, 4, [2, 1]), np.eye(7)[0], np.ones(7)])
    result = pca(x, scale=True)
    found = bootstrap(result)
    assert found.loadings_lower.isna().equals(result.loadings.isna())
    assert result.eigenvalues.between(found.eigenvalues["lower"], found.eigenvalues["upper"]).all()
    assert np.isfinite(found.eigenvalues).all(axis=None)
    assert "stats.few_rows" in said(found)


def test_keeping_only_the_tails_gives_numpys_percentiles(monkeypatch):
    monkeypatch.setattr(intervals, "_HELD_CELLS", 0)
    values, tails = np.random.default_rng(0).normal(size=(500, 3, 2)), intervals.Tails(500, 0.025)
    for batch in np.split(values, 25):
        tails.add(batch)
    np.testing.assert_allclose(tails.bounds(), np.quantile(values, [0.025, 0.975], axis=0, method="weibull"))


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (4, {}, "stats.bootstrap_needs_rows"),
        (20, {"level": 95}, "fit.fraction"),
        (20, {"resamples": 0}, "fit.whole_number"),
    ],
)
def test_what_cannot_be_resampled_is_refused(rows, options, cause):
    with refused(cause):
        bootstrap(pca(grouped(rows, 3, [1])), **options)
