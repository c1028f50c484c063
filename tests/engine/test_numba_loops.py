"""The compiled loops, against NumPy's products of the same table made dense."""

import numpy as np
import pytest
import scipy.sparse as sp

pytest.importorskip("numba")
from eigenlens._engine import numba_loops

pytestmark = pytest.mark.slow  # each type of index is compiled on its first use


def untidy(dtype, index):
    """Empty rows and columns, cells in no order, and cells that are stored twice."""
    rng = np.random.default_rng(0)
    starts = np.r_[0, np.cumsum(rng.integers(0, 12, 200))]
    x = sp.csr_array((200, 150), dtype=dtype)
    x.data = rng.integers(1, 100, starts[-1]).astype(dtype)
    x.indices, x.indptr = rng.integers(3, 150, starts[-1]).astype(index), starts.astype(index)
    return x


def unreadable_cache(*_):
    raise EOFError


@pytest.mark.parametrize("fails", [False, True], ids=["numba", "scipy in its place"])
@pytest.mark.parametrize(("dtype", "index"), [("f8", "i4"), ("f4", "i8"), ("i1", "i4")])
def test_products_of_an_untidy_matrix(dtype, index, fails, monkeypatch):
    monkeypatch.setattr(numba_loops, "_failed", set())
    for loop in ("_gather", "_scatter", "_upper_products") if fails else ():
        monkeypatch.setattr(numba_loops, loop, unreadable_cache)
    x, rng = untidy(dtype, index), np.random.default_rng(1)
    table, cells = np.zeros(x.shape), x.data.copy()
    np.add.at(table, (np.repeat(np.arange(200), np.diff(x.indptr)), x.indices), x.data)
    for width in 1, 8, 19:
        v, w = rng.random((150, width)), rng.random((200, width))
        np.testing.assert_allclose(numba_loops.times(x, v), table @ v, rtol=1e-14)
        np.testing.assert_allclose(numba_loops.transposed_times(x, w), table.T @ w, rtol=1e-14)
    weights, total = rng.random(200), np.zeros((150, 150))
    for _ in range(2):
        numba_loops.add_upper_products(x, weights, total)
    numba_loops.mirror(total)
    np.testing.assert_allclose(total, 2 * table.T * weights @ table, rtol=1e-14)
    np.testing.assert_array_equal(x.data, cells)
    assert bool(numba_loops._failed) == fails
