import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from refusals import refused
from simulated import grouped, with_gaps

import eigenlens
from eigenlens import pca
from eigenlens._fit.model import fit_of
from eigenlens._stats.outlying.robust import masked_rows


def spoiled(n, p, bad, seed=0, spread=0.3):
    """The first ``bad`` rows form a cluster off the plane of the others."""
    x = grouped(n, p, [2, 1.5], seed)
    x[:bad] = spread * x[:bad] + 7 * np.resize([1, 1, -1, -1], p)
    return x


def set_aside(result):
    return [int(row) for note in result.notes if note.code == "rows-set-aside" for row in note.subjects]


@pytest.mark.slow
@pytest.mark.parametrize(("count", "scale"), [(None, True), (2, False), ("auto", "pareto")])
@pytest.mark.parametrize(("n", "p", "bad"), [(120, 8, 30), (40, 300, 6)])
def test_a_cluster_of_outliers_is_set_aside_and_the_rest_fitted(n, p, bad, count, scale):
    x = spoiled(n, p, bad)
    result = pca(x, count, scale=scale, robust=True)
    assert set_aside(result) == list(range(bad))
    np.testing.assert_allclose(result.eigenvalues, pca(x[bad:], count, scale=scale).eigenvalues)
    assert result.scores.notna().all(axis=None)
    assert eigenlens.verify(result)["holds"].all()


CLEAN = {
    "small": lambda seed: grouped(30, 4, [2], seed),
    "long": lambda seed: grouped(400, 10, [2, 1], seed),
    "wide": lambda seed: grouped(40, 200, [2, 1], seed),
    "ratings": lambda seed: np.clip(np.round(3 + grouped(200, 8, [1, 1], seed) / 1.5), 1, 5),
    "yes and no": lambda seed: np.column_stack(
        [grouped(200, 4, [2], seed), grouped(200, 2, [0], seed + 99) > 1]
    ),
    "rounded total": lambda seed: (grouped(100, 4, [2], seed) @ np.c_[np.eye(4), np.ones(4)]).round(2),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CLEAN)
def test_a_clean_table_loses_almost_no_row_and_shows_no_masking(kind):
    tables = [CLEAN[kind](seed) for seed in range(20)]
    assert sum(len(set_aside(pca(x, scale=True, robust=True))) for x in tables) <= 8
    assert sum(masked_rows(fit_of(pca(x, 2, scale=True))) is not None for x in tables) <= 1


@pytest.mark.slow
def test_masking_is_told_from_outliers_that_the_limits_find():
    for seed in range(10):
        ordinary = pca(spoiled(80, 8, 12, seed), 2)
        found, flagged = masked_rows(fit_of(ordinary)), eigenlens.outliers(ordinary).table["flagged"]
        assert {str(row) for row in range(12) if not flagged[row]} <= set(found.labels)
        assert found.count <= found.set_aside
        assert masked_rows(fit_of(pca(spoiled(200, 8, 2, seed), 2))) is None


def test_masking_is_not_judged_on_a_few_rows():
    with refused("robust.needs_rows", least=30):
        masked_rows(fit_of(pca(grouped(13, 11, [2], 0), 1)))


def test_one_wild_cell_does_not_blind_the_search():
    x = spoiled(100, 6, 15)
    x[50, 2] = 1e30
    assert set_aside(pca(x, 2, robust=True)) == [*range(15), 50]


@pytest.mark.slow
def test_rows_outside_the_sample_are_judged_on_every_source(tmp_path):
    x = spoiled(6000, 6, 0)
    x[::10] = spoiled(600, 6, 600)
    table = pd.DataFrame(x).add_prefix("v")
    table.to_parquet(tmp_path / "t.parquet")
    expected = pca(np.delete(x, [1, 2, *range(0, 6000, 10)], axis=0), 2).eigenvalues
    for data in x, tmp_path / "t.parquet", sp.csr_array(x), dd.from_pandas(table, 4):
        result = pca(data, 2, robust=True, exclude_rows=1, supplementary_rows=2)
        assert set_aside(result) == list(range(0, 6000, 10))
        np.testing.assert_allclose(result.eigenvalues, expected)


@pytest.mark.slow
@pytest.mark.parametrize("missing", ["pairwise", "impute"])
def test_rows_with_gaps_are_judged_by_their_other_cells(missing):
    for seed in range(4):
        found = set_aside(
            pca(with_gaps(spoiled(150, 8, 20, seed), 0.1, seed + 9), 2, robust=True, missing=missing)
        )
        assert found[:20] == list(range(20))
        assert len(found) <= 22


@pytest.mark.parametrize("kind", ["frequency", "sampling"])
def test_the_rest_keep_their_weights_and_their_preparation(kind):
    x, w = np.exp(spoiled(100, 6, 10)), np.random.default_rng(0).integers(1, 5, 100)
    result = pca(x, 2, log=True, weights=w, weight_kind=kind, robust=True)
    np.testing.assert_allclose(
        result.eigenvalues, pca(np.log(x[10:]), 2, weights=w[10:], weight_kind=kind).eigenvalues
    )


def test_a_table_without_a_majority_to_find_is_refused():
    with refused("robust.needs_rows", least=10):
        pca(grouped(8, 3, [1]), robust=True)
    with refused("robust.no_majority"):
        pca(np.vstack([np.ones((30, 3)), grouped(20, 3, [1])]), robust=True)
    with refused("merge.robust"):
        eigenlens.merge(pca(grouped(30, 3, [1]), robust=True), grouped(5, 3, [1]))
