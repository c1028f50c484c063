"""Columns are found by name however the rows arrive, and a damaged sparse matrix is refused."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from oracles import assert_close, assert_promise, by_svd, correlated

from eigenlens import InputError, pca

X = correlated(40, 3) + np.array([0, 50, 100])
TABLE = pd.DataFrame(X, columns=list("abc"))
HALVES = [TABLE[:20], TABLE[20:][list("cba")]]
ROWS = [row for half in HALVES for _, row in half.iterrows()]


def test_partitions_whose_columns_stand_in_another_order(tmp_path):
    for number, half in enumerate(HALVES):
        half.to_csv(tmp_path / f"{number}.csv", index=False)
    result = pca(dd.read_csv(str(tmp_path / "*.csv")))
    assert_promise(result, by_svd(X))
    assert_close(result.scores.compute(), (X - X.mean(axis=0)) @ result.eigenvectors.to_numpy())


def test_a_partition_that_lacks_a_column_is_refused():
    table = dd.from_map(lambda half: half, [TABLE, TABLE[["a", "b"]]], meta=TABLE[:0], enforce_metadata=False)
    with pytest.raises(InputError) as caught:
        pca(table)
    assert caught.value.args[0].values["names"] == ["c"]


@pytest.mark.parametrize(("form", "items"), [(iter, HALVES), (iter, ROWS), (list, ROWS)])
def test_batches_and_rows_in_another_order(form, items):
    assert_promise(pca(form(items)), by_svd(X))


@pytest.mark.parametrize("form", [list, np.array])
def test_a_column_of_lists_is_a_variable_for_each_place(form):
    table = pd.DataFrame({"a": X[:, 0], "v": [None, *map(form, X[1:, 1:])], "tags": [[1], [2, 3]] * 20})
    result = pca(table)
    assert result.variables == ["a", "v[0]", "v[1]"]
    assert_promise(result, by_svd(X[1:]))


@pytest.mark.parametrize("step", [-1, 1])
@pytest.mark.parametrize(
    ("form", "part"),
    [("csr", "indices"), ("csc", "indices"), ("bsr", "indices"), ("coo", "col"), ("csr", "indptr")],
)
def test_sparse_indices_out_of_range(form, part, step):
    x = sp.csr_array(X).asformat(form)
    getattr(x, part)[:] += step
    with pytest.raises(InputError) as caught:
        pca(x)
    assert caught.value.args[0].key == ("sources.bad_indptr" if part == "indptr" else "sources.bad_index")
