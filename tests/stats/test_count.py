import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from refusals import refused
from simulated import eigenpairs, grouped, with_gaps
from spoken import said

from eigenlens import choose_components, pca
from eigenlens._engine.filling import Filler
from eigenlens._engine.parts import Part
from eigenlens._fit import fit as _fit
from eigenlens._fit.estimates import cross_validation
from eigenlens._stats.counting import parallel
from eigenlens._stats.counting.count import against_noise

JUDGING = ["parallel", "map", "cross-validation"]


def with_spectrum(values, n=60):
    noise = np.random.default_rng(0).normal(size=(n, len(values)))
    return np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(np.array(values) * (n - 1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "p", "count", "scale"),
    [(300, 16, 1, False), (300, 16, 4, True), (47, 226, 3, False), (15, 400, 2, True)],
)
def test_planted_components_are_found_however_few_were_kept(n, p, count, scale):
    choice = choose_components(pca(grouped(n, p, [2] * count), 1, scale=scale))
    assert choice.recommended == count
    assert choice.counts[JUDGING].tolist() == [count] * 3


def test_rules_of_thumb_follow_their_definitions():
    # Shares 50, 30, 12 and 8 %; the mean is 25 %; the first piece of a stick broken in four is 52.1 %.
    counts = choose_components(pca(with_spectrum([5, 3, 1.2, 0.8]))).counts
    assert counts[["variance-80", "kaiser", "broken-stick"]].tolist() == [2, 2, 0]
    assert choose_components(pca(with_spectrum([6, 3, 0.6, 0.4]))).counts["broken-stick"] == 2


def test_equal_eigenvalues_are_not_above_their_mean():
    assert choose_components(pca(with_spectrum([1] * 5))).counts["kaiser"] == 0


def test_noise_passes_the_line_at_the_stated_rate():
    rng = np.random.default_rng(0)
    line = against_noise(pca(rng.normal(size=(40, 6)), scale=True)._fit)[1]
    largest = [np.linalg.eigvalsh(np.corrcoef(rng.normal(size=(6, 40))))[-1] for _ in range(2000)]
    assert 0.035 < np.mean(largest > line[0]) < 0.07


@pytest.mark.parametrize(("n", "p"), [(80, 6), (12, 30)])
def test_the_line_for_a_covariance_matrix_is_that_of_shuffled_columns(n, p):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, p)) * np.linspace(1, 3, p)
    shuffled = [np.linalg.eigvalsh(np.cov(rng.permuted(x, axis=0).T))[::-1][:5] for _ in range(600)]
    np.testing.assert_allclose(
        against_noise(pca(x)._fit)[1][:5], np.quantile(shuffled, 0.95, axis=0), rtol=0.03
    )


@pytest.mark.parametrize(("n", "p"), [(2000, 80), (50, 600)])
def test_the_formula_for_large_tables_lies_just_above_the_simulated_line(monkeypatch, n, p):
    variances = np.linspace(1, 2, p)
    simulated = parallel.null_line(np.zeros(3), variances, n, 0)
    monkeypatch.setattr(parallel, "can_simulate", lambda n, p: False)
    ratios = parallel.null_line(np.zeros(3), variances, n, 0) / simulated
    assert 1 < ratios[0] < 1.05
    assert (ratios > 1).all()


@pytest.mark.parametrize("seed", range(6))
def test_map_is_velicers_definition(seed):
    x = grouped(60, 9, [1.5, 1, 0.8], seed)
    matrix = np.corrcoef(x.T)
    loadings, means = eigenpairs(matrix, 9)[2], []
    for k in range(8):
        left = matrix - loadings[:, :k] @ loadings[:, :k].T
        means.append((left**2 / np.outer(left.diagonal(), left.diagonal())).sum())
    assert choose_components(pca(x, scale=True)).counts["map"] == np.argmin(means)


def test_cross_validation_errors_are_those_of_leaving_each_cell_out():
    x, held = grouped(30, 5, [2, 1]), np.arange(30) < 6
    vectors, rows = eigenpairs(np.cov(x[~held].T), 4)[1], x[held] - x[~held].mean(axis=0)
    expected = [(rows**2).sum()]
    for k in range(1, 5):
        misses = [
            rows[:, v]
            - vectors[v, :k] @ np.linalg.pinv(np.delete(vectors[:, :k], v, 0)) @ np.delete(rows, v, 1).T
            for v in range(5)
        ]
        expected.append(np.square(misses).sum())
    np.testing.assert_allclose(cross_validation._errors(Part(x, 1.0 * ~held), Part(x, 1.0 * held)), expected)


def test_with_gaps_a_held_out_cell_is_predicted_by_its_conditional_mean():
    x = with_gaps(grouped(8, 6, [2, 1]), 0.3)
    filler = Filler(np.random.default_rng(0).normal(size=(6, 2)), np.linspace(0.2, 1, 6))
    matrix, expected = filler.signal @ filler.signal.T + np.diag(filler.noise), []
    for row in x:
        seen = ~np.isnan(row)
        precision = np.linalg.inv(matrix[np.ix_(seen, seen)])
        expected.append(((precision @ row[seen] / precision.diagonal()) ** 2).sum())
    np.testing.assert_allclose(filler.held_out_errors(x), expected)


@pytest.mark.slow
@pytest.mark.parametrize("missing", ["pairwise", "impute"])
def test_gaps_neither_hide_components_nor_make_them(missing):
    x = with_gaps(grouped(300, 15, [1.5] * 3), 0.25)
    assert choose_components(pca(x, scale=True, missing=missing)).counts[JUDGING].tolist() == [3] * 3
    noise = [with_gaps(grouped(200, 10, [0], seed), 0.3, seed + 50) for seed in range(10)]
    found = [choose_components(pca(x, 1, scale=True, missing=missing)).recommended for x in noise]
    assert found.count(0) >= 8


def test_a_weak_component_behind_a_strong_one_is_not_missed():
    x = grouped(300, 18, [0.9] * 3) + 4 * np.random.default_rng(5).normal(size=(300, 1))
    choice = choose_components(pca(x, scale=True))
    assert (choice.counts["parallel"], choice.recommended) == (1, 3)
    assert said(choice)["stats.found_by_nest"] == {"parallel": 1, "nest": choice.counts["nest"]}


def test_a_rule_that_cannot_apply_is_blank_and_explained():
    choice = choose_components(pca([[1, 2], [3, 1], [4, 7]]))
    assert choice.counts.isna().tolist() == [False] * 5 + [True] * 2
    assert "stats.map_needs_variables" in said(choice)
    assert "stats.cv_needs_more" in said(choice)
    assert choose_components(pca([[1], [2], [4]])).recommended == 1


def test_constant_columns_change_nothing():
    x = grouped(100, 8, [2, 2])
    padded = np.column_stack([np.full((100, 20), 7.0), x])
    pd.testing.assert_series_equal(choose_components(pca(padded)).counts, choose_components(pca(x)).counts)


def test_samples_and_dominant_units_are_stated():
    choice = choose_components(pca(grouped(25_000, 6, [2, 2]) * [100, 1, 1, 1, 1, 1]))
    assert said(choice)["stats.cv_sample"]["n"] == 20_000
    assert "stats.units_decide" in said(choice)


def test_chance_overlaps_of_sparse_columns_are_pointed_out():
    x = sp.random_array((300, 100), density=0.01, rng=np.random.default_rng(0))
    assert "stats.sparse_is_not_normal" in said(choose_components(pca(x, 2, scale=True)))


def test_auto_keeps_the_recommendation_and_at_least_one():
    x = grouped(200, 12, [2, 1.5, 1])
    auto, three = pca(x, "auto", scale=True), pca(x, 3, scale=True)
    pd.testing.assert_frame_equal(auto.loadings, three.loadings)
    assert len(pca(with_spectrum([1] * 5), "auto").eigenvalues) == 1


@pytest.mark.parametrize("count", [3, 24])
def test_a_table_too_large_for_all_components_is_judged_by_the_leading_ones(monkeypatch, count):
    monkeypatch.setattr(_fit, "_LARGEST_WHOLE", 50)
    x = grouped(600, 240, [2] * count)
    result = pca(x, "auto", scale=True, solver="krylov")
    np.testing.assert_allclose(result.eigenvalues, eigenpairs(np.corrcoef(x.T), count)[0])
    assert "stats.leading_only" in said(choose_components(result))
    assert choose_components(result).counts["map"] is pd.NA


def test_bad_arguments_are_refused():
    with refused("fit.whole_number", value=-1):
        choose_components(pca(grouped(20, 3, [1])), seed=-1)
    with refused("model.needs_analysis"):
        choose_components(grouped(20, 3, [1]))


def test_weights_that_blow_the_sample_up_are_named_in_the_reason():
    noise = np.random.default_rng(0).standard_normal((100, 5))
    assert said(choose_components(pca(noise, weights=np.full(100, 40))))["stats.weights_count"]["n"] == 4000
    assert "stats.weights_count" not in said(choose_components(pca(noise, weights=np.full(100, 1.0))))
