"""The accuracy promise: right to the tolerance, or a warning. Never silently wrong."""

import numpy as np
import pytest
import scipy.sparse as sp
from oracles import assert_promise, by_mpmath, by_svd, codes, correlated, subjects
from refusals import refused

from eigenlens import pca, verify
from eigenlens._engine import solve, symmetric

SOLVERS = ["auto", "covariance", "gram", "qr", "krylov"]


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("n", "p"), [(60, 7), (25, 25), (9, 40)])
@pytest.mark.parametrize("rank", [3, None])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
@pytest.mark.parametrize("scale", [False, True])
def test_every_solver_shape_rank_and_type_agrees_with_the_svd(solver, n, p, rank, dtype, scale):
    rng = np.random.default_rng(n)
    x = (
        rng.integers(-99, 99, (n, p))
        if rank is None
        else rng.integers(-9, 9, (n, rank)) @ rng.integers(1, 9, (rank, p))
    )
    x = (x + 1000).astype(dtype)
    result = pca(x, scale=scale, solver=solver)
    assert len(result.eigenvalues) == (rank or min(n - 1, p))
    assert solver in ("auto", result.solver)
    assert ("rank-deficient" in codes(result)) == (rank is not None)
    assert_promise(result, by_svd(x, scale), 1e-4 if dtype is np.float32 else 1e-8)
    assert (result.eigenvectors.sum() > -1e-4 * result.eigenvectors.abs().sum()).all()


@pytest.mark.parametrize("offset", [0, 5, 1e6])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("scale", [False, True])
def test_a_few_components_of_a_wide_table_keep_their_digits_at_any_offset(offset, form, scale):
    rng, repeats = np.random.default_rng(0), np.arange(40) % 3 + 1
    x = (rng.standard_normal((40, 200)) + offset) * 10 ** rng.uniform(-6, 6, 200)
    result = pca(form(x), 4, scale=scale, weights=repeats, solver="gram")
    values, loadings = by_svd(np.repeat(x, repeats, axis=0), scale)
    assert_promise(result, (values, loadings))


def awkward_table(seed):
    """A small table with some mixture of near dependence, an outlier, offsets and wild units."""
    rng = np.random.default_rng(seed)
    n, p = rng.choice([3, 6, 15, 40]), rng.integers(2, 8)
    x = rng.standard_normal((n, p))
    match seed % 4:
        case 1:
            x = x * 10 ** -rng.uniform(0, 6, p) @ np.linalg.qr(rng.standard_normal((p, p)))[0]
        case 2:
            x += rng.standard_normal((n, 1)) * 10 ** rng.uniform(0, 5)
        case 3:
            x[0] *= 10 ** rng.uniform(0, 6)
    x += 10 ** rng.uniform(0, 7, p) * (rng.random(p) < 0.3)
    return x * 10 ** (rng.choice([0, 3, 12, 60]) * rng.uniform(-1, 1, p)), bool(rng.random() < 0.3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(48))
def test_awkward_tables_against_300_digits(seed):
    x, scale = awkward_table(seed)
    reference = by_mpmath(x, scale, digits=300)
    chosen = pca(x, scale=scale)
    assert "low-precision" not in codes(chosen)
    assert verify(chosen)["holds"].all()
    for result in [chosen, *(pca(x, scale=scale, solver=solver) for solver in SOLVERS[1:])]:
        if "low-precision" not in codes(result, "warning"):
            assert_promise(result, reference)


@pytest.mark.parametrize("size", [1e-150, 1e150])
@pytest.mark.parametrize("solver", SOLVERS)
def test_the_ends_of_the_promised_range(size, solver):
    x = correlated(30, 4) * size
    assert_promise(pca(x, solver=solver), by_mpmath(x))


@pytest.mark.parametrize(
    ("size", "word"), [(1e-170, "small"), (1e-300, "small"), (1e170, "large"), (1e307, "large")]
)
def test_a_spread_beyond_that_range_is_refused_by_name(size, word):
    with refused(f"fit.spread_too_{word}", column="x2"):
        pca(correlated(50, 3) * [1, size, 1])


@pytest.fixture
def costly(monkeypatch):
    """Every table counts as large enough to repay products in float32."""
    monkeypatch.setattr(solve, "_CHEAP", 0)


@pytest.mark.parametrize("size", [1e-28, 1, 1e25])
def test_float32_products_give_way_when_they_would_leave_their_range(size, costly):
    x = (correlated(3000, 32) * size).astype(np.float32)
    assert_promise(pca(x, 3), by_svd(x), 1e-4)


def test_float32_products_give_way_to_an_ill_conditioned_table(costly):
    x = (correlated(3000, 32) + 200 * np.random.default_rng(1).standard_normal((3000, 1))).astype(np.float32)
    result = pca(x, 5)
    assert "low-precision" not in codes(result)
    assert_promise(result, by_svd(x), 1e-4)


def test_mixed_units_alone_need_no_second_pass():
    x = correlated(100, 5) * [1e-6, 1e9, 1, 1e4, 1e-2]
    result = pca(x)
    assert result.solver == "covariance"
    assert_promise(result, by_mpmath(x))


def test_near_dependence_moves_to_qr_and_a_forced_solver_says_so():
    x = correlated(100, 4)
    x[:, 3] = x[:, 1] + 1e-6 * x[:, 3]
    assert pca(x).solver == "qr"
    assert subjects(pca(x, solver="covariance"), "low-precision") == ["PC4"]


def test_a_component_near_the_rounding_level_is_flagged():
    x = correlated(100, 3)
    result = pca(np.column_stack([x, x.sum(axis=1).round(11)]))
    assert subjects(result, "low-precision") == ["PC4"]


def test_rounding_in_large_columns_does_not_pass_for_a_small_component():
    x = correlated(50, 3) * [1e13, 1e13, 1e-5]
    result = pca(np.column_stack([x, x[:, 0] + x[:, 1]]))
    assert len(result.eigenvalues) == 3
    assert result.eigenvectors["PC3"].abs().idxmax() == "x3"


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_total_of_many_columns_adds_no_component(dtype):
    x = (np.random.default_rng(0).standard_normal((600, 200)) + 50).astype(dtype)
    assert len(pca(np.column_stack([x, x.sum(axis=1, dtype=float).astype(dtype)])).eigenvalues) == 200


def test_a_total_rounded_in_decimal_is_a_small_real_component():
    x = correlated(50, 3)
    x = np.column_stack([x, x.sum(axis=1).round(2)])
    assert_promise(result := pca(x), by_mpmath(x))
    assert len(result.eigenvalues) == 4


def test_values_that_differ_only_by_binary_rounding_are_constant():
    x = np.column_stack([correlated(10, 2), [0.1 + 0.2, 0.3] * 5])
    assert subjects(pca(x, scale=True), "constant-column") == ["x3"]


def test_whole_numbers_past_two_to_the_53_are_flagged_and_those_below_are_exact():
    small = np.random.default_rng(0).integers(0, 100_000, (40, 3))
    assert subjects(pca(small + np.array([0, 2**60, 0])), "low-precision") == ["x2"]
    below = pca(small % 7 + 2**52)
    assert not codes(below, "warning")
    assert_promise(below, by_svd(small % 7))


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("wanted", [{"n_components": 4}, {"n_components": 25}, {"variance": 0.5}])
def test_a_subset_of_a_large_eigenproblem(transpose, wanted, monkeypatch):
    monkeypatch.setattr(symmetric, "_SMALL", 100)
    x = np.random.default_rng(0).standard_normal((140, 124)) / np.arange(1, 125) ** 0.5
    x = x.T if transpose else x
    result, (values, loadings) = pca(x, **wanted, solver="gram" if transpose else "covariance"), by_svd(x)
    assert_promise(result, (values, loadings))
    assert len(result.eigenvalues) == wanted.get(
        "n_components", (values.cumsum() / values.sum() < 0.5).sum() + 1
    )


@pytest.mark.slow
def test_float32_columns_of_two_values_do_not_drift():
    x = ((np.random.default_rng(0).random((120_000, 32)) < 0.4) * np.linspace(0.1, 0.7, 32)).astype("f4")
    values, vectors = (each[..., ::-1] for each in np.linalg.eigh(np.corrcoef(x.T)))
    for solver in "auto", "krylov":
        result = pca(x, 3, scale=True, solver=solver)
        assert_promise(result, (values, vectors * np.sqrt(values)), 1e-4)
        assert len(result.scores) == len(x)


@pytest.mark.slow
def test_long_sparse_sums_of_one_value_do_not_drift():
    rng, n = np.random.default_rng(0), 100_000
    x = np.zeros((n, 40))
    x[np.arange(0, n, 3), rng.integers(2, 40, len(x[::3]))] = 0.1
    x[:, 0] = 0.1 * (rng.random(n) < 0.4)
    x[:, 1] = 1.3 * x[:, 0] + 2e-4 * (rng.random(n) < 0.4)
    assert_promise(pca(sp.csr_array(x)), by_svd(x))


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "offset"), [(np.float32, 0), (np.float64, 1e6)])
def test_the_rounding_of_many_columns_in_few_rows_is_no_component(dtype, offset):
    rng = np.random.default_rng(0)
    x = (rng.standard_normal((20, 3)) @ rng.standard_normal((3, 20_000)) + offset).astype(dtype)
    assert len(pca(x).eigenvalues) == 3
