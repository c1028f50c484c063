"""Moments do not depend on how the rows are cut up or stored."""

from functools import reduce

import numpy as np
import pytest
import scipy.sparse as sp
from oracles import assert_close, correlated

from eigenlens._engine.moments import merge, summarize
from eigenlens._engine.parts import Part

FORMS = {"rows": np.ascontiguousarray, "columns": np.asfortranarray, "sparse": sp.csr_array}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("full", [False, True])
def test_any_cutting_gives_numpys_weighted_covariance(seed, form, full):
    rng = np.random.default_rng(seed)
    near = np.round(correlated(500, 4, seed) * 1024) / 1024  # so that the offset is added exactly
    near[:, 3] *= rng.random(500) < 0.1
    offset, weights = np.array([1e11, 0, -7, 0]), rng.integers(1, 5, 500)
    x = near + offset
    x[[0, 77], 1] = x[77, 2] = np.nan
    pieces = np.split(np.arange(500), np.sort([1, 1, *rng.integers(0, 500, 4)]))
    parts = [Part(FORMS[form](x[rows]), weights[rows].astype(float)) for rows in pieces]
    moments = reduce(merge, (summarize(part, full=full) for part in parts))

    complete = ~np.isnan(x).any(axis=1)
    expected = np.cov(near[complete].T, fweights=weights[complete])
    assert (moments.rows, moments.dropped, moments.gaps.tolist()) == (498, 2, [0, 2, 1, 0])
    assert_close(moments.scatter / (moments.weight - 1), expected if full else expected.diagonal(), 1e-13)
    assert_close(
        (moments.shift - offset) + moments.offset, np.average(near[complete], 0, weights[complete]), 1e-12
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-13), ("float32", 1e-6)])
def test_long_rows_give_the_same_sums_in_folded_blocks_and_in_the_rest(dtype, tolerance):
    x = (np.random.default_rng(0).standard_normal((2500, 300)) + np.arange(300)).astype(dtype)
    moments = summarize(Part(x), full=True, single=dtype == "float32")
    exact = x.astype(np.longdouble).mean(axis=0)
    assert abs((moments.shift - exact) + moments.offset).max() < tolerance
    assert abs(moments.scatter / 2499 - np.cov(x.T)).max() < tolerance


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-13), ("float32", 1e-6)])
def test_a_round_width_whose_product_is_padded_gives_numpys_covariance(form, dtype, tolerance):
    x = (np.random.default_rng(0).standard_normal((1100, 128)) + np.arange(128)).astype(dtype)
    moments = summarize(Part(FORMS[form](x)), full=True, single=dtype == "float32")
    assert abs(moments.scatter / 1099 - np.cov(x.T)).max() < tolerance


def test_a_heavy_row_far_from_the_median_costs_no_digits():
    x, weights = np.array([[0.0], [1], [2], [1e6]]), np.array([1, 1, 1, 1e12])
    moments = summarize(Part(x, weights), full=True)
    assert_close(moments.variances, [np.cov(x.T, fweights=weights)], 1e-12)


def test_very_sparse_rows_take_the_sparse_product():
    x = sp.random_array((400, 300), density=0.005, rng=0, format="csr")
    assert_close(summarize(Part(x), full=True).scatter / 399, np.cov(x.toarray().T), 1e-13)
