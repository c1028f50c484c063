"""Every question, asked of polychoric correlations, of categories and of prepared rows."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from simulated import grouped
from spoken import said

import eigenlens
from eigenlens import choose_components, pca
from eigenlens._stats.counting.count import against_noise


def answers(n, p, strengths, seed=0):
    """Three answers to an item, and lopsided: half of the items to each side."""
    latent = grouped(n, p, strengths, seed) / np.hypot(1, np.resize(strengths, p))
    return np.digitize(latent + np.where(np.arange(p) < p / 2, 0.7, -0.7), [-0.4, 0.4])


def survey(n, strength, seed=0):
    """Two numbers and three columns of unequal categories, with one thing in common or none."""
    x = grouped(n, 5, [strength], seed) / np.hypot(1, strength)
    words = {f"c{k}": np.array(list("pqrs"))[np.digitize(x[:, k], [0, 1, 1.8])] for k in range(3)}
    return pd.DataFrame({"u": x[:, 3], "v": x[:, 4], **words})


@pytest.mark.slow
@pytest.mark.parametrize(("strengths", "count"), [([0], 0), ([1.3, 1.3], 2)])
def test_polychoric_components_are_counted_against_their_own_noise(strengths, count):
    fits = [pca(answers(250, 10, strengths, seed), polychoric=True) for seed in range(10)]
    assert sum(choose_components(fit).recommended == count for fit in fits) >= 9
    if not count:  # the line for Pearson's correlations would find components here
        matrices = [eigenlens.pca_from_matrix(fit.covariance, n_rows=250) for fit in fits]
        lines = [against_noise(each._fit) for each in matrices]
        assert sum(basis.values[0] > line[0] for basis, line in lines) >= 7


@pytest.mark.slow
def test_categories_are_counted_against_shuffled_columns():
    noise = [choose_components(pca(survey(150, 0, seed), mixed=True)) for seed in range(10)]
    assert sum(each.recommended == 0 for each in noise) >= 8
    found = choose_components(pca(survey(150, 1), mixed=True))
    assert found.recommended == 1
    assert found.counts[["nest", "map", "cross-validation"]].isna().all()
    assert "stats.categories_suit_parallel" in said(found)


def test_polychoric_limits_hold_for_the_answers_also_in_a_saved_model(tmp_path):
    x = answers(3000, 10, [1.5, 1.5])
    result = pca(x[:1000], 2, polychoric=True)
    result.save(tmp_path / "m.json")
    for judge in result, eigenlens.load(tmp_path / "m.json"):
        found = eigenlens.outliers(judge, x[1000:], level=0.95)
        assert 0.03 < (found.table["q"] > found.q_limit).mean() < 0.08


def test_the_limits_allow_for_rare_categories():
    result = pca(survey(1000, 1), 2, mixed=True)
    for found in eigenlens.outliers(result), eigenlens.outliers(result.model, survey(3000, 1, 5)):
        assert 0.002 < (found.table["q"] > found.q_limit).mean() < 0.035


def test_polychoric_identities_are_those_of_the_matrix_that_was_analysed():
    x = answers(200, 6, [1.5, 1])
    result = pca(x, 2, polychoric=True)
    checks = eigenlens.verify(result)
    assert checks.index[checks["holds"]].tolist() == ["orthonormal", "eigen", "length", "attention"]
    assert checks["holds"].all()
    with refused("stats.verify_polychoric"):
        eigenlens.verify(result, x)


@pytest.mark.slow
def test_polychoric_intervals_are_as_wide_as_the_scatter_between_samples():
    firsts = [pca(answers(300, 4, [1], seed), 1, polychoric=True) for seed in range(40)]
    scatter = np.std([each.eigenvalues.iloc[0] for each in firsts])
    lower, upper = eigenlens.bootstrap(firsts[0], 100).eigenvalues.iloc[0]
    assert (upper - lower) / (2 * 1.96) == pytest.approx(scatter, rel=0.35)


def test_categories_work_or_are_refused_in_one_line():
    first, second = (pca(survey(300, 1.2, seed), 2, mixed=True) for seed in (0, 1))
    assert eigenlens.verify(first)["holds"].all()
    assert eigenlens.verify(first, survey(300, 1.2))["holds"].all()
    assert "compare.no_drift" in said(eigenlens.compare(first, second))
    assert eigenlens.bootstrap(first, 50).stable["PC1"]
    found = eigenlens.cluster(first, 2)
    share = (survey(300, 1.2)["c0"] == "p")[found.labels == 1].mean()
    assert found.profile.loc[(1, "c0=p"), "mean"] == pytest.approx(share)
    with refused("stats.adequacy_of_categories"):
        eigenlens.adequacy(first)
    with refused("robust.categories"):
        pca(survey(300, 1.2), mixed=True, robust=True)


def test_a_recipe_is_followed():
    x = np.exp(grouped(200, 8, [2, 1]) / 4)
    result = pca(x[:100], 2, prepare=["clr", "top:6"])
    assert eigenlens.verify(result, x[:100].copy())["holds"].all()
    assert "stats.recipe_not_resampled" in said(eigenlens.bootstrap(result, 20))
    assert "compare.no_drift" in said(eigenlens.compare(result, pca(x[100:], 2, prepare=["clr", "top:6"])))
    with refused("compare.prepared_differently"):
        eigenlens.compare(result, pca(x[100:], 2, prepare=["snv", "top:6"]))
    with refused("stats.singular_prepared"):
        eigenlens.adequacy(pca(x, 2, prepare="clr"))
