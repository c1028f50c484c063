"""The one check for changed data, where the scores may spare it its pass and where they cannot."""

import numpy as np
import pytest
import scipy.sparse as sp
from oracles import correlated
from refusals import refused

from eigenlens import pca

N = 20_000
"""The checksum covers every third or fourth row of so many, and neither row 1 nor row 2."""


@pytest.mark.parametrize("member", ["scores", "row_cos2"])
@pytest.mark.parametrize("kind", ["f8", "f4", "weighted"])
@pytest.mark.parametrize("change", ["cell", "spread", "faint cell", "gap", "order"])
def test_a_change_is_noticed(member, kind, change):
    x = (correlated(N, 6) * [1, 1, 1, 1e-6, 1, 1]).astype("f4" if kind == "f4" else float)
    result = pca(x, 2, weights=np.arange(N) % 3 if kind == "weighted" else None)
    step = x.std(axis=0) * (5 if kind == "f4" else 1)
    match change:
        case "cell":
            x[1, 0] += step[0]
        case "spread":
            x[1:3, 0] += [2 * step[0], -step[0] if kind == "weighted" else -2 * step[0]]
        case "faint cell":
            x[1, 3] += step[3]
        case "gap":
            x[1, 2] = np.nan
        case "order":
            x[:] = x[::-1].copy()
    with refused("fit.data_changed"):
        getattr(result, member)


@pytest.mark.parametrize(("dtype", "step"), [("f4", 5), ("f4", 30), ("i2", 1)])
def test_one_cell_of_a_long_table_is_noticed(dtype, step):
    x = np.random.default_rng(0).normal(size=(200_000, 8)).astype(dtype)
    result = pca(x, 2)
    x[1001, 0] += step
    with refused("fit.data_changed"):
        _ = result.scores


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "shape"), [("f4", (200_000, 30)), ("f4", (2000, 300)), ("i2", (N, 30))])
def test_one_cell_of_a_sparse_table_is_noticed(dtype, shape):
    cells = np.random.default_rng(0).random(shape, "f4") * 15
    x = sp.csr_array((cells * (cells < 3)).astype(dtype))
    result = pca(x, 2)
    x.data[6001] = 12
    with refused("fit.data_changed"):
        _ = result.scores


@pytest.mark.parametrize("container", [np.float64, np.float32, sp.csr_array])
def test_a_hard_table_that_is_unchanged_gives_its_scores(container):
    rng = np.random.default_rng(0)
    z, faint = rng.standard_normal((2000, 20)), np.logspace(0, -7, 20)
    for x in z + 1e4, (z > 1) * 0.1, z * faint + 1, z * faint @ rng.standard_normal((20, 20)):
        x[::50, 0] = np.nan
        result = pca(container(x))
        assert result.scores["PC1"].var() == pytest.approx(result.eigenvalues["PC1"], rel=1e-4)
        assert result.row_contributions["PC1"].sum() == pytest.approx(1, rel=1e-4)
