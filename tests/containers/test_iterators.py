"""An iterator of batches is read once, and gives what the whole table gives."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from oracles import assert_close, assert_promise, by_mpmath, by_svd, codes, correlated
from refusals import refused
from spoken import said

from eigenlens import pca

X = correlated(500, 5) + 1e6
TABLE = pd.DataFrame(X, columns=list("abcde"))


def pieces(table, step=70):
    return (table[start : start + step] for start in range(0, len(table), step))


def one_buffer():
    buffer = np.empty((50, 5))
    for piece in pieces(X, 50):
        buffer[:] = piece
        yield buffer


@pytest.mark.parametrize(
    "batches",
    [
        lambda: pieces(X),
        lambda: iter(X),
        lambda: iter(TABLE.to_dict("records")),
        lambda: map(sp.csr_array, pieces(X)),
        lambda: iter([TABLE[:0], TABLE[:1], pl.from_pandas(TABLE[1:99]), TABLE[99:][list("edcba")]]),
        lambda: pa.Table.from_pandas(TABLE).to_reader(64),
        one_buffer,
    ],
)
def test_batches_of_every_kind(batches):
    result = pca(batches(), scale=True)
    assert_promise(result, by_svd(X, scale=True))
    assert_close(result.transform(batches()), result.transform(X))
    with refused("model.no_rows.other"):
        result.scores  # noqa: B018


def test_what_needs_one_pass_works_as_on_a_frame():
    table = TABLE.assign(a=TABLE.a.shift(), n=np.arange(500) % 3, name="text")
    options = {"weights": "n", "exclude": "b", "log": "c", "variance": 0.999}
    assert_close(pca(pieces(table), **options).loadings, pca(table, **options).loadings, 1e-8)


@pytest.mark.parametrize(
    "options",
    [
        {"solver": "krylov"},
        {"missing": "impute"},
        {"exclude_rows": 3},
        {"supplementary": "a"},
        {"weights": [1] * 500},
    ],
)
def test_what_needs_two_passes_is_refused_before_the_rows_are_used_up(options):
    batches = pieces(TABLE)
    with refused("sources.per_row_once" if "weights" in options else "sources.option_once"):
        pca(batches, **options)
    assert list(batches)


def test_a_second_pass_that_accuracy_needed_is_warned_of():
    x = np.column_stack([X - 1e6, X[:, 0] - 1e6 + 1e-6 * correlated(500, 2, seed=1)[:, 0]])
    assert "low-precision" not in codes(pca(x))
    (note,) = (note for note in pca(pieces(x)).notes if note.code == "low-precision")
    assert note.level == "warning"
    assert "sources.try_qr" in said(note.message)
    assert_promise(pca(pieces(x), solver="qr"), by_mpmath(x))


@pytest.mark.parametrize(
    ("batches", "key", "values"),
    [
        ([], "sources.no_batches", {}),
        ([TABLE, TABLE.rename(columns={"e": "f"})], "sources.other_batch_columns", {"names": ["e", "f"]}),
        ([X, X[:, :4]], "sources.other_batch_columns", {"count": 2}),
        ([TABLE, TABLE.assign(b="many")], "fit.text_column", {"column": "b"}),
        ([X, np.where(np.eye(5), np.inf, 1)], "fit.infinite", {"column": "x1"}),
    ],
)
def test_batches_that_do_not_fit_are_refused(batches, key, values):
    with refused(key, **values):
        pca(iter(batches))


def test_a_gap_is_named_if_gaps_are_errors():
    with refused("sources.gaps_refused"):
        pca(iter([X, np.full((1, 5), np.nan)]), missing="error")


@pytest.mark.slow
def test_memory_levels_off():
    def peak(n_batches):
        rng = np.random.default_rng(0)
        tracemalloc.start()
        pca((rng.random((5000, 20)) for _ in range(n_batches)), 2)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(200) < 12 * 5000 * 20 * 8
