"""A Gram matrix drafted in float32 gives float64's answer, or is made again."""

import numpy as np
import pytest
import scipy.sparse as sp
from oracles import assert_promise, by_svd

from eigenlens import pca
from eigenlens._engine import gram, solve, symmetric

DRAFT_KEPT, DRAFT_REJECTED, NO_DRAFT = [np.float32], [np.float32, np.float64], [np.float64]


@pytest.fixture
def products(monkeypatch):
    """The types in which the matrix was made. Tables too small to repay a draft get one too."""
    types, make = [], gram._ByColumns.gram
    monkeypatch.setattr(solve, "repays_a_draft", lambda shape, wanted: True)
    monkeypatch.setattr(solve, "_CHEAP", 0)
    monkeypatch.setattr(gram, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(gram._ByColumns, "gram", lambda table, work: types.append(work) or make(table, work))
    return types


def with_eigenvalues(leading, rest=1.0, n=60, p=900):
    rng = np.random.default_rng(0)
    values = np.r_[leading, rest * np.linspace(1, 0.5, n - 1 - len(leading))]
    scores = rng.standard_normal((n, n - 1))
    scores = np.linalg.qr(scores - scores.mean(axis=0))[0] * np.sqrt(values * (n - 1))
    return scores @ np.linalg.qr(rng.standard_normal((p, n - 1)))[0].T


@pytest.mark.parametrize("offset", [0, 0.5, 1e6])
@pytest.mark.parametrize(
    ("form", "scale"),
    [(np.asarray, False), (np.asfortranarray, True), (sp.csr_array, True), (np.float32, False)],
)
def test_a_corrected_draft_has_the_digits_of_float64(products, offset, form, scale):
    x, repeats = 1000 * with_eigenvalues([90, 40, 20, 10, 9]) + 100 * offset, np.arange(60) % 3 + 1
    table = form(x)
    stored = table if form is np.float32 else x
    result = pca(table, 4, scale=scale, weights=repeats, solver="gram")
    assert products == DRAFT_KEPT
    assert_promise(result, by_svd(np.repeat(stored, repeats, axis=0), scale), 1e-11)


def test_a_draft_of_many_rows_gives_the_components_and_the_variance_left_out(products, monkeypatch):
    monkeypatch.setattr(symmetric, "_SMALL", 50)
    x = with_eigenvalues([90, 40, 20])
    result, (values, loadings) = pca(x, 3, solver="gram"), by_svd(x)
    assert products == DRAFT_KEPT
    assert_promise(result, (values, loadings), 1e-11)
    assert result._fit.basis.residual.variance == pytest.approx(values[3:].sum(), rel=1e-6)


@pytest.mark.parametrize(
    ("leading", "rest", "unit", "made"),
    [
        pytest.param([9, 5, 3], 1e-8, 1, DRAFT_REJECTED, id="little left out"),
        pytest.param([1e8, 5, 3], 1, 1, DRAFT_REJECTED, id="one huge component"),
        pytest.param([9, 5, *[3] * 8], 1, 1, DRAFT_REJECTED, id="a tie past the corrected ones"),
        pytest.param([2e4, *3 * 1.005 ** -np.arange(9)], 1, 1, DRAFT_REJECTED, id="faint and close"),
        pytest.param([9, 5, 3], 1, 1e30, NO_DRAFT, id="huge units"),
        pytest.param([9, 5, 3], 1, 1e-30, NO_DRAFT, id="tiny units"),
    ],
)
def test_float64_takes_over_where_a_draft_cannot_serve(products, leading, rest, unit, made):
    x = with_eigenvalues(leading, rest) * unit
    result, values = pca(x, 3, solver="gram"), by_svd(x)[0]
    assert products == made
    np.testing.assert_allclose(result.eigenvalues, values[:3], rtol=1e-8)
    assert result._fit.basis.residual.variance == pytest.approx(values[3:].sum(), rel=1e-6, abs=0)


def test_constant_columns_leave_a_draft_unchanged(products):
    x = with_eigenvalues([90, 40, 20])
    result = pca(np.c_[x, np.full((60, 5), 7e20)], 3, solver="gram")
    assert products == DRAFT_KEPT
    np.testing.assert_allclose(result.eigenvalues, [90, 40, 20], rtol=1e-11)


@pytest.mark.parametrize(("n", "count"), [(604, 1), (736, 4)])
def test_hundreds_of_equal_eigenvalues_give_orthonormal_components(products, n, count):
    result = pca(np.tile(np.eye(n), 2), count, solver="gram")
    u = result.eigenvectors.to_numpy()
    np.testing.assert_allclose(result.eigenvalues, np.full(count, 2 / (n - 1)), rtol=1e-11)
    np.testing.assert_allclose(u.T @ u, np.eye(count), atol=1e-11)


def test_a_table_that_loses_nearly_every_row_to_gaps_is_fitted_from_the_rest():
    x = np.random.default_rng(0).standard_normal((400, 14_000))
    x[4:, 0] = np.nan
    assert_promise(pca(x, 3, solver="gram", missing="drop"), by_svd(x[:4]))
