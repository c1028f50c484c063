import numpy as np
import pandas as pd
import pytest
from refusals import refused
from simulated import grouped

from eigenlens import compare, load, pca, pca_from_matrix, rotate


def cells(seed, n=200):
    return grouped(n, 9, [2, 1.5, 1.2], seed)


def sample(seed, n=200):
    return pd.DataFrame(cells(seed, n), columns=[f"v{k}" for k in range(9)])


def said(comparison):
    """The values of each sentence, by its code."""
    return {sentence.key: sentence.values for sentence in comparison._sentences()}


def test_the_numbers_follow_their_definitions_with_variables_matched_by_name(tmp_path):
    first, second = sample(0), sample(1)
    a, b = pca(first, 2), pca(second.iloc[:, ::-1], 3)
    a.save(tmp_path / "a.json")
    found = compare(load(tmp_path / "a.json"), b)
    x, y = a.loadings["PC2"], b.loadings["PC3"]
    assert found.congruence.loc["PC2", "PC3"] == pytest.approx((x @ y) / np.sqrt((x @ x) * (y @ y)))
    cosines = np.linalg.svd(a.eigenvectors.T @ b.eigenvectors, compute_uv=False)
    np.testing.assert_allclose(found.angles, np.degrees(np.arccos(cosines)))
    np.testing.assert_allclose(found.mean_shift, (second.mean() - first.mean()) / first.std())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "count", "scale"),
    [(20, 3, True), (200, 3, False), (200, 5, True), (200, None, True)],
)
def test_two_samples_of_one_population_neither_differ_nor_drift(n, count, scale):
    found = [said(compare(*(pca(cells(s + i, n), count, scale=scale) for i in (0, 100)))) for s in range(20)]
    assert sum("compare.no_drift" in words for words in found) >= 19
    if n >= 200 and count != 5:
        assert (
            sum("compare.structure.same" in words or "compare.structure.mixed" in words for words in found)
            >= 19
        )


@pytest.mark.slow
@pytest.mark.parametrize("scale", [False, True])
def test_skewed_samples_have_not_drifted_unless_they_have_also_as_models(scale):
    def has_drifted(seed, shift=0):
        x = np.exp(grouped(600, 6, [1.5, 1], seed) / 2)
        models = (pca(each, 2, scale=scale).model for each in (x[:300], x[300:] + shift * x.std(axis=0)))
        return "compare.drifted" in said(compare(*models))

    assert sum(map(has_drifted, range(30))) <= 2
    assert all(has_drifted(seed, 0.7) for seed in range(3))


@pytest.mark.slow
def test_a_row_that_stands_for_many_was_still_drawn_once():
    def has_drifted(seed):
        counts = np.random.default_rng(seed).lognormal(3, 1.2, 100).round()
        weighted = pca(cells(seed, 100), 3, weights=counts, weight_kind="frequency")
        return "compare.drifted" in said(compare(weighted.model, pca(cells(seed + 100, 100), 3)))

    assert sum(map(has_drifted, range(20))) <= 1


def test_the_same_rows_with_other_weights_have_not_drifted():
    table = sample(0, 1000)
    weighted = pca(table, 3, weights=np.exp(table["v0"] / 3))
    words = said(compare(pca(table, 3).model, weighted.model))
    assert {"compare.reweighted", "compare.moved"} <= set(words)
    assert "compare.drifted" not in words
    assert {"compare.drifted", "compare.one_is_weighted"} <= set(
        said(compare(pca(sample(1, 1000), 3), weighted))
    )
    stressed = pca(table, 3, column_weights={"v0": 50, "v1": 50})
    assert {"compare.no_drift", "compare.scaled_differently"} <= set(said(compare(pca(table, 3), stressed)))


CHANGES = {
    "structure.different": lambda t: t.rename(columns={"v0": "v1", "v1": "v0"}),
    "moved": lambda t: t.assign(v4=t["v4"] + 1.2),
    "respread": lambda t: t.assign(v4=t["v4"] * 1.8),
    "recoupled": lambda t: t.assign(v3=t["v3"].to_numpy()[::-1]),
}


@pytest.fixture(scope="module")
def earlier_fits():
    return [pca(sample(seed), 3, scale=True) for seed in range(20)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHANGES)
def test_each_kind_of_drift_is_named(kind, earlier_fits):
    later = [pca(CHANGES[kind](sample(seed + 100)), 3, scale=True) for seed in range(20)]
    found = list(map(compare, earlier_fits, later))
    assert sum({"compare.drifted", f"compare.{kind}"} <= set(said(each)) for each in found) >= 18
    assert (
        "." in kind
        or sum((3 if kind == "recoupled" else 4) in getattr(each._found, kind) for each in found) >= 18
    )


def test_a_trivial_difference_is_no_drift_however_many_rows_show_it():
    found = compare(pca(sample(0, 50_000), 3), pca(1.03 * sample(1, 50_000) + 0.1, 3))
    assert "compare.no_drift" in said(found)


def test_signs_and_order_are_no_change_of_structure():
    a = pca(grouped(2000, 6, [2, 1.6]), 2)
    found = compare(a, pca(grouped(2000, 6, [1.6, 2], 1), 2).flip(1))
    assert "compare.structure.same" in said(found)
    assert said(found)["compare.reordered"]["pairs"] == ["PC1 → PC2", "PC2 → PC1"]


def test_rotations_are_compared_by_their_patterns():
    a, b = (rotate(pca(sample(seed), 3, scale=True), "promax") for seed in (0, 1))
    x, y = a.loadings["RC1"], b.loadings["RC2"]
    assert compare(a, b).congruence.loc["RC1", "RC2"] == pytest.approx((x @ y) / np.sqrt((x @ x) * (y @ y)))
    assert {"compare.structure.same", "compare.no_drift"} <= set(said(compare(a, b)))
    other = rotate(pca(CHANGES["structure.different"](sample(1)), 3, scale=True), "promax")
    assert "compare.structure.different" in said(compare(a, other))


def test_what_was_not_compared_is_said():
    table = sample(0)
    matrix = pca_from_matrix(table.corr(), 3)
    for pair in (matrix, pca(table, 3, scale=True)), (pca(table, 3, scale=True), matrix):
        found = compare(*pair)
        assert found.mean_shift.isna().all()
        assert {"compare.structure.same", "compare.without_n"} <= set(said(found))
        assert not any("drift" in key for key in said(found))
    assert said(compare(pca(table, 3), pca(table, 3, exclude="v0")))["compare.partly_shared"]["n"] == 8
    assert "compare.scaled_differently" in said(compare(pca(table, 3), pca(table, 3, scale=True)))
    ratio = said(compare(pca(table.assign(v0=1), 3), pca(table, 3)))["compare.respread"]["ratios"][0]
    assert (ratio.key, ratio.values["name"]) == ("compare.was_constant", "v0")


def test_fits_of_different_quantities_are_refused():
    table = sample(0) + 20
    with refused("compare.prepared_differently"):
        compare(pca(table), pca(table, log="v1"))
    with refused("stats.nothing_shared"):
        compare(pca(table), pca(table.add_prefix("other ")))
    with refused("model.needs_analysis", kind="DataFrame"):
        compare(pca(table), table)
