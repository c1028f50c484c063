import numpy as np
import pandas as pd
import pytest
from simulated import grouped

from eigenlens import InputError, compare, load, pca, pca_from_matrix
from eigenlens._text import speaking


def sample(seed, n=200):
    return pd.DataFrame(grouped(n, 9, [2, 1.5, 1.2], seed)).add_prefix("v")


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
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("n", "count"), [(20, 3), (200, 3), (200, 5), (200, None), (2000, 3)])
def test_two_samples_of_one_population_neither_differ_nor_drift(n, count, scale):
    said = [repr(compare(*(pca(sample(s + i, n), count, scale=scale) for i in (0, 100)))) for s in range(20)]
    assert sum("no sign of drift" in words for words in said) >= 19
    if n >= 200 and count != 5:
        assert sum("The structure is the same" in words for words in said) >= 19


CHANGES = {
    "The structure differs": lambda t: t.rename(columns={"v0": "v1", "v1": "v0"}),
    "Means that moved, in the first fit's standard deviations: “v4” +": lambda t: t.assign(v4=t["v4"] + 1.2),
    "Standard deviations that changed: “v4”": lambda t: t.assign(v4=t["v4"] * 1.8),
    "How closely “v3” follows": lambda t: t.assign(v3=t["v3"].to_numpy()[::-1]),
}


@pytest.mark.slow
@pytest.mark.parametrize("words", CHANGES)
def test_each_kind_of_drift_is_named(words):
    pairs = [(sample(seed), CHANGES[words](sample(seed + 100))) for seed in range(20)]
    said = [repr(compare(*(pca(table, 3, scale=True) for table in pair))) for pair in pairs]
    assert sum(words in each and "has drifted" in each for each in said) >= 18


def test_a_trivial_difference_is_no_drift_however_many_rows_show_it():
    assert "no sign of drift" in repr(
        compare(pca(sample(0, 50_000), 3), pca(1.03 * sample(1, 50_000) + 0.1, 3))
    )


def test_signs_and_order_are_no_change_of_structure():
    a = pca(grouped(2000, 6, [2, 1.6]), 2)
    found = compare(a, pca(grouped(2000, 6, [1.6, 2], 1), 2).flip(1))
    assert "The structure is the same" in repr(found)
    assert "PC1 → PC2, PC2 → PC1" in repr(found)
    with speaking("ja"):
        assert "構造は同じです" in repr(found)


def test_what_was_not_compared_is_said():
    table = sample(0)
    matrix = pca_from_matrix(table.corr(), 3)
    for pair in (matrix, pca(table, 3, scale=True)), (pca(table, 3, scale=True), matrix):
        found = compare(*pair)
        assert found.mean_shift.isna().all()
        assert "structure is the same" in repr(found)
        assert "drift" not in repr(found)
        assert "without n_rows" in repr(found)
    assert "Only the 8 variables" in repr(compare(pca(table, 3), pca(table, 3, exclude="v0")))
    assert "scaled differently" in repr(compare(pca(table, 3), pca(table, 3, scale=True)))
    assert "“v0” (constant in the first fit)" in repr(compare(pca(table.assign(v0=1), 3), pca(table, 3)))


def test_fits_of_different_quantities_are_refused():
    table = sample(0) + 20
    with pytest.raises(InputError, match="prepared differently"):
        compare(pca(table), pca(table, log="v1"))
    with pytest.raises(InputError, match="no variable in common"):
        compare(pca(table), pca(table.add_prefix("other ")))
    with pytest.raises(InputError, match="DataFrame"):
        compare(pca(table), table)
