"""The same numbers give the same analysis, whatever holds them."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from oracles import assert_close, assert_promise, by_svd, subjects
from refusals import refused

from eigenlens import pca

X = np.random.default_rng(0).integers(0, 9, (12, 3)).astype(float)
HOLED = np.where(np.arange(36).reshape(12, 3) == 7, np.nan, X)
ROWS = [[None if np.isnan(v) else int(v) for v in row] for row in HOLED]
COLUMNS = {name: [row[k] for row in ROWS] for k, name in enumerate("abc")}

HOLDERS = {
    "nested-list": lambda: ROWS,
    "list-with-text": lambda: [[*row, "text"] for row in ROWS],
    "dict": lambda: COLUMNS,
    "records": lambda: [dict(zip("abc", row, strict=True)) for row in ROWS],
    "masked": lambda: np.ma.array(X.astype(int), mask=np.isnan(HOLED)),
    "structured": lambda: np.rec.fromarrays(HOLED.T, names="a,b,c"),
    "strided": lambda: np.repeat(HOLED, 2, axis=1)[:, ::2],
    "big-endian": lambda: HOLED.astype(">f8"),
    "pandas-nullable": lambda: pd.DataFrame(COLUMNS, dtype="Int8"),
    "pandas-arrow": lambda: pd.DataFrame(COLUMNS, dtype="int64[pyarrow]"),
    "pandas-objects": lambda: pd.DataFrame(COLUMNS, dtype=object).assign(a=list(map(Decimal, COLUMNS["a"]))),
    "pandas-with-dates": lambda: pd.DataFrame(COLUMNS).assign(day=pd.date_range("2020", periods=12)),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars-lazy-decimal": lambda: pl.LazyFrame(COLUMNS).cast(pl.Decimal(9, 2)),
    "arrow": lambda: pa.table(COLUMNS),
    **{
        f"sparse-{form}": lambda form=form: sp.csr_array(HOLED).asformat(form)
        for form in ("csc", "coo", "lil", "dok")
    },
    "sparse-matrix": lambda: sp.csr_matrix(HOLED),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_every_holder_with_a_gap(holder):
    data = HOLDERS[holder]()
    result, complete = pca(data), np.delete(X, 2, axis=0)
    assert_promise(result, by_svd(complete))
    assert_close(result.scores, (HOLED - complete.mean(axis=0)) @ result.eigenvectors.to_numpy())
    assert_close(result.transform(data), result.scores)
    assert subjects(result, "rows-dropped") == [result.variables[1]]


@pytest.mark.slow
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_long_frames_are_read_in_batches_with_their_labels(make):
    x = np.random.default_rng(0).standard_normal((100_000, 2)) * [3, 1]
    flags, names = x[:, 0] > x[:, 1], [f"r{i}" for i in range(100_000)]
    result = pca(make({"name": names, "a": x[:, 0], "b": x[:, 1], "flag": flags}), labels="name")
    assert_promise(result, by_svd(np.column_stack([x, flags])))
    assert (result.scores.index.tolist(), result.scores.index.name) == (names, "name")


def test_a_frames_own_numbers_stay_its_names():
    table = pd.DataFrame(X, columns=[2019, 2020, 2021])
    result = pca(table, exclude=2020)
    assert result.loadings.index.tolist() == [2019, 2021]
    assert_close(table[[2019, 2021]] - result.inverse_transform(result.scores) + 1, np.ones((12, 2)))


def test_repeated_sparse_entries_are_summed_without_touching_the_callers_matrix():
    x = sp.csr_array((np.array([1.0, 2, 5, 4, 1]), [0, 0, 1, 0, 1], [0, 2, 3, 5]), shape=(3, 2))
    assert_promise(pca(x, solver="krylov"), by_svd([[3, 0], [0, 5], [4, 1]]))
    assert x.nnz == 5


@pytest.mark.parametrize("solver", ["covariance", "gram", "qr", "krylov"])
def test_sparse_tables_match_their_dense_form(solver):
    x = sp.random_array((80, 30), density=0.2, rng=0).toarray()
    x[:, 4], x[:, 9] = 1e8 + x[:, 4], 3
    dense, sparse = (pca(data, 4, scale=True, solver=solver) for data in (x, sp.csr_array(x)))
    for member in "loadings", "scores", "row_cos2":
        assert_close(getattr(sparse, member), getattr(dense, member), 1e-8)


@pytest.mark.parametrize(
    ("data", "key", "values"),
    [
        (None, "fit.not_a_table", {"kind": "NoneType"}),
        ([], "fit.dimensions", {"n": 1}),
        ([1, 2, 3], "fit.dimensions", {"n": 1}),
        (np.zeros((2, 2, 2)), "fit.dimensions", {"n": 3}),
        (np.zeros((0, 3)), "fit.too_few_rows", {"n": 0}),
        (np.zeros((3, 0)), "roles.no_columns", {}),
        ([[1, 2], [3]], "fit.ragged", {"row": 1, "found": 1, "expected": 2}),
        ({"a": [1, 2], "b": [1]}, "fit.uneven_columns", {}),
        (X * 1j, "fit.not_real", {}),
        (pd.DataFrame(X * 1j, columns=list("abc")), "fit.complex_column", {"column": "a"}),
        (pd.DataFrame(X, columns=list("aba")), "fit.repeated_names", {"names": ["a"]}),
        (pd.DataFrame({"a": ["1", "2"]}), "roles.only_text", {}),
        (np.where(np.isnan(HOLED), np.inf, X), "fit.infinite", {"column": "x2", "value": np.inf}),
        (
            sp.csr_array(np.where(np.isnan(HOLED), -np.inf, X)),
            "fit.infinite",
            {"column": "x2", "value": -np.inf},
        ),
    ],
)
def test_what_is_not_a_table_of_real_numbers_is_refused(data, key, values):
    with refused(key, **values):
        pca(data)


def test_the_index_that_pandas_leaves_in_an_arrow_table_names_the_rows():
    table = pd.DataFrame(X, columns=list("abc")).sort_values("a")
    result = pca(pa.Table.from_pandas(table))
    assert (result.variables, result.scores.index.tolist()) == (list("abc"), table.index.tolist())


def test_an_array_that_refuses_to_become_dense_is_an_input_error():
    class Elsewhere:
        def __array__(self, dtype=None, copy=None):
            raise TypeError("implicit conversion is not allowed")

    with refused("fit.other_array", kind="Elsewhere"):
        pca(Elsewhere())


def test_a_table_without_two_complete_rows_is_refused():
    with refused("fit.too_many_gaps", n=0):
        pca(np.where(np.eye(3), np.nan, 1), missing="drop")
