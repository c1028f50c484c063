"""Scores of tables large enough for the blockwise product, against the same sums in extended precision."""

import numpy as np
import pandas as pd
import pytest
from oracles import correlated
from refusals import refused

from eigenlens import pca
from eigenlens._engine import projection

N = 30_011


def expected(result, x):
    """X_C U, with the mean of the complete rows."""
    x = np.asarray(x, np.longdouble)
    return ((x - np.nanmean(x[~np.isnan(x).any(axis=1)], axis=0)) @ result.eigenvectors.to_numpy()).astype(
        float
    )


def assert_infinity_is_named(model, x, row, column):
    with refused("fit.infinite", column=column) as caught:
        model.transform(x)
    assert caught.value.args[0].values["place"].values == {"row": row}


@pytest.mark.slow
@pytest.mark.parametrize("offset", [0, 5, 1e7])
@pytest.mark.parametrize(("order", "dtype"), [("C", "float64"), ("F", "float32"), ("C", "int32")])
def test_scores_and_transform_are_the_centred_product(offset, order, dtype):
    x = np.asarray(10 * correlated(N, 6) + offset, dtype, order)
    result = pca(x, 3)
    for scores in result.scores, result.transform(x):
        np.testing.assert_allclose(scores, expected(result, x), atol=1e-9, rtol=0)


def test_a_long_float32_table_keeps_the_promise_in_every_component(monkeypatch):
    monkeypatch.setattr(projection, "_MANY_PRODUCTS", 0)  # so that even short batches repay float32
    rng = np.random.default_rng(0)
    x = rng.standard_normal((5000, 128), np.float32) + 3
    for faint in False, True:
        if faint:
            x[:, 1] = x[:, 0] + x[:, 1] / 1000
        result = pca(x)
        want = (x - result.mean.to_numpy()) @ result.eigenvectors.to_numpy()
        assert result.scores.dtypes.unique().tolist() == [np.float64]
        assert (abs(result.scores - want).max() < 1e-4 * np.sqrt(result.eigenvalues)).all()


def test_batches_of_several_spans_miss_no_row(monkeypatch):
    monkeypatch.setattr(projection, "_BLOCK_BYTES", 2**15)
    monkeypatch.setattr(projection, "_SPAN_BYTES", 2**17)
    x = correlated(60_007, 6) + 3
    result = pca(x)
    want = (x - x.mean(axis=0)) @ result.eigenvectors.to_numpy()
    assert abs(result.scores.to_numpy() - want).max() < 1e-10
    model, x[59_990, 2] = result.model, np.inf
    assert_infinity_is_named(model, x, 59_990, "x3")


def test_transform_writes_whitened_float32():
    x = correlated(N, 6).astype(np.float32)
    result = pca(x, 3)
    scores = result.transform(x, whiten=True, dtype="float32").to_numpy()
    assert scores.dtype == np.float32
    np.testing.assert_allclose(
        scores, expected(result, x) / np.sqrt(result.eigenvalues.to_numpy()), atol=1e-4
    )


@pytest.mark.parametrize("column", [2, 5])
def test_a_gap_blanks_its_row_and_an_infinity_is_named(column):
    x = correlated(N, 6)
    x[:, 5] = 1 if column == 5 else x[:, 5]
    model = pca(x, 2).model
    x[[7, 20_000], column] = np.nan
    assert np.flatnonzero(model.transform(x).isna().all(axis=1)).tolist() == [7, 20_000]
    x[20_000, column - 1] = -np.inf
    assert_infinity_is_named(model, x, 20_000, f"x{column}")


@pytest.mark.parametrize("kind", ["plain", "gaps", "weights", "rows left out", "float32", "frame"])
def test_unchanged_rows_are_read_only_once_for_their_scores(kind, monkeypatch):
    x, options = correlated(N, 6) + 3, {}
    if kind == "gaps":
        x[::100, 1] = np.nan
    elif kind == "weights":
        options = {"weights": np.arange(N) % 3}
    elif kind == "rows left out":
        options = {"exclude_rows": [5, 20_000], "supplementary_rows": [6]}
    data = x.astype("f4") if kind == "float32" else pd.DataFrame(x) if kind == "frame" else x
    result = pca(data, 4, **options)
    monkeypatch.setattr("eigenlens._rows.fingerprint._measured", None)
    want = (x - result.mean.to_numpy()) @ result.eigenvectors.to_numpy()
    want = pd.DataFrame(want).drop(options.get("exclude_rows", []))
    np.testing.assert_allclose(result.scores, want, atol=1e-5 if kind == "float32" else 1e-10)
    assert result.scores.index.equals(want.index)


@pytest.mark.slow
@pytest.mark.parametrize("column", ["ordinary", "faint", "constant"])
@pytest.mark.parametrize("change", ["one cell", "same mean", "gap"])
def test_a_change_between_the_sampled_rows_is_noticed(column, change):
    x = correlated(200_000, 6)
    size = {"ordinary": 1, "faint": 1e-9, "constant": 0}[column]
    x[:, 3] *= size
    result = pca(x, 2)
    x[[11, 12], 3] += {"one cell": [0.1, 0], "same mean": [3, -3], "gap": [np.nan, 0]}[change] * np.array(
        size or 1
    )
    with refused("fit.data_changed"):
        _ = result.scores


@pytest.mark.parametrize("n", [50, 260_000])
def test_each_reader_of_the_scores_may_edit_them(n):
    result = pca(correlated(n, 4))
    before = result.scores.to_numpy().copy()
    result = result.flip()
    for _ in range(3):
        scores = result.scores
        np.testing.assert_array_equal(scores, before)
        assert scores.index.name is None
        assert scores.columns.name is None
        scores.iloc[0, 0] = 99
        scores.index.name = scores.columns.name = "mine"
