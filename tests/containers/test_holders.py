"""Names, masks and types survive whatever holds the table."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from oracles import assert_close, assert_promise, by_svd, codes, correlated, subjects
from refusals import refused

from eigenlens import pca

X = correlated(30, 4)
TABLE = pd.DataFrame(X, columns=list("abcd"))
MASK = np.arange(120).reshape(30, 4) == 13


@pytest.mark.parametrize(
    "data",
    [
        list(np.ma.array(X, mask=MASK)),
        np.ma.array(TABLE.to_records(index=False), mask=list(map(tuple, MASK))),
        {name: np.ma.array(X[:, k], mask=MASK[:, k]) for k, name in enumerate("abcd")},
    ],
)
def test_a_masked_cell_is_a_gap(data):
    assert_promise(pca(data), by_svd(np.delete(X, 3, axis=0)))


def test_a_boolean_cell_that_is_marked_twice_is_one():
    rows, columns = np.random.default_rng(0).integers(0, [[30], [4]], (2, 90))
    marks = np.zeros((30, 4))
    marks[rows, columns] = 1
    assert_promise(pca(sp.coo_array((np.ones(90, bool), (rows, columns)), shape=(30, 4))), by_svd(marks))


def test_a_record_batch_is_matched_by_name():
    result = pca(TABLE)
    assert_close(result.transform(pa.RecordBatch.from_pandas(TABLE[list("dcba")])), result.scores)


@pytest.mark.parametrize(
    "table",
    [
        TABLE.set_axis(pd.RangeIndex(1, 31, name="id")),
        TABLE.set_axis(pd.Index(np.arange(30) ** 2, name="station")),
        TABLE.set_axis(pd.period_range("2020-01", periods=30, freq="M", name="month")),
        TABLE.assign(group=pd.Categorical(np.arange(30) % 3)),
        TABLE.assign(
            t=datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=5.5)))
        ),
    ],
)
def test_an_arrow_table_is_read_as_the_frame_it_came_from(table):
    for data in table, pa.Table.from_pandas(table):
        result = pca(data)
        assert result.variables == list("abcd")
        assert list(map(str, result.scores.index)) == list(map(str, table.index))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_digits_that_a_float_loses_are_warned_of(make):
    steps = np.arange(30) ** 2 % 47
    for cells in [2**60 + int(k) for k in steps * 999], [Decimal(f"1700000000000.{k:02}") for k in steps]:
        assert subjects(pca(make({"long": cells, "b": X[:, 1]})), "low-precision") == ["long"]
    assert "low-precision" not in codes(
        pca(make({"a": [Decimal(f"19.{k:02}") for k in steps], "b": X[:, 1]}))
    )


@pytest.mark.parametrize("make", [lambda table: table, pl.from_pandas, pa.Table.from_pandas])
def test_a_column_without_values_is_left_out(make):
    late = np.r_[np.full(100, np.nan), X[:20, 0]]
    table = pd.DataFrame({"empty": np.nan, "late": late, "b": np.arange(120.0) ** 2 % 17})
    result = pca(make(table), missing="drop")
    assert (result.variables, subjects(result, "non-numeric-column")) == (["late", "b"], ["empty"])


def test_ordered_categories_are_called_so():
    answers = TABLE.apply(pd.qcut, q=3, labels=["low", "middle", "high"])
    with refused("roles.no_numbers", why="roles.ordered"):
        pca(answers)


@pytest.mark.parametrize(
    "headings", [[850.0, 852.5, 855.0, 857.5], pd.MultiIndex.from_product([["x", "y"], [1, 2]])]
)
def test_rebuilt_rows_have_the_frames_own_column_labels(headings):
    table = TABLE.set_axis(headings, axis=1)
    result = pca(table, exclude=[False, True, False, False])
    rebuilt = result.inverse_transform(result.scores)
    pd.testing.assert_frame_equal(rebuilt, table.iloc[:, [0, 2, 3]])
    assert all(isinstance(name, str) for name in result.variables)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: pl.DataFrame({"v": x}),
        lambda x: pl.LazyFrame({"v": x.tolist()}),
        lambda x: pa.table({"v": pa.FixedSizeListArray.from_arrays(x.ravel(), 4)}),
        lambda x: pa.concat_tables([pa.table({"v": part.tolist()}) for part in (x[:7], x[7:])]),
    ],
)
def test_a_column_of_vectors(make):
    result = pca(make(X))
    assert result.variables == ["v[0]", "v[1]", "v[2]", "v[3]"]
    assert_promise(result, by_svd(X))
    assert_promise(pca(make(X), exclude="v[1]"), by_svd(X[:, [0, 2, 3]]))
    assert_close(result.transform(make(X)), result.transform(X))


def test_vectors_beside_other_columns_with_a_gap_and_a_misfit():
    vectors, tags = X[:, 1:].tolist(), [[1] * (row % 5) for row in range(30)]
    vectors[3] = None
    result = pca(pl.DataFrame({"a": X[:, 0], "v": vectors, "tags": tags}))
    assert_promise(result, by_svd(np.delete(X, 3, axis=0)))
    assert subjects(result, "non-numeric-column") == ["tags"]
    vectors[20] = [1.0]
    with refused("files.uneven_list", column="v", found=1):
        pca(pl.DataFrame({"v": vectors}))


def test_an_object_that_nests_without_end_is_refused_by_name():
    class Nest:
        def __len__(self):
            return 3

        def __getitem__(self, key):
            assert key == 0, "it is being read item by item"
            return self

    for data in Nest(), [Nest(), Nest()]:
        with refused("fit.not_a_table", kind="Nest"):
            pca(data)
