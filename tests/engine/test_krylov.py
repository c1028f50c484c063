import numpy as np
import pytest
import scipy.sparse as sp
from oracles import assert_promise, by_svd, codes

from eigenlens import pca, verify
from eigenlens._engine import solve


def with_spreads(spreads, n=400, p=200):
    rng = np.random.default_rng(0)
    left = rng.standard_normal((n, len(spreads)))
    left, right = (
        np.linalg.qr(left - left.mean(axis=0))[0],
        np.linalg.qr(rng.standard_normal((p, len(spreads))))[0],
    )
    return left * spreads @ right.T


@pytest.mark.slow
@pytest.mark.parametrize(("form", "scale"), [(np.asarray, True), (sp.csr_array, False)])
def test_a_flat_spectrum_is_iterated_to_the_promise(form, scale):
    x = np.random.default_rng(0).standard_normal((400, 250)) + np.arange(250)
    result = pca(form(x), 3, scale=scale, solver="krylov")
    assert_promise(result, by_svd(x, scale))
    assert verify(result)["holds"].all()


def test_an_eigenvalue_repeated_more_often_than_the_block_is_wide():
    spreads = np.r_[[10.0] * 9, 5, 4, 3, np.linspace(2, 1, 100)]
    result = pca(sp.csr_array(with_spreads(spreads)), 12, solver="krylov")
    np.testing.assert_allclose(result.eigenvalues, spreads[:12] ** 2 / 399, rtol=1e-8)


def test_more_components_than_the_rank():
    result = pca(with_spreads([5, 4, 3]), 6, solver="krylov")
    np.testing.assert_allclose(result.eigenvalues, np.array([25, 16, 9]) / 399, rtol=1e-8)
    assert "rank-deficient" in codes(result, "warning")


def test_a_share_of_the_variance():
    spreads = 0.9 ** np.arange(150)
    result = pca(with_spreads(spreads), variance=0.99, solver="krylov")
    assert len(result.eigenvalues) == (np.cumsum(spreads**2) / (spreads**2).sum() < 0.99).sum() + 1


def test_weights_gaps_and_a_constant_column():
    rng = np.random.default_rng(0)
    x, weights = with_spreads(0.9 ** np.arange(150)), rng.integers(0, 4, 400)
    expected = by_svd(np.repeat(x[1:], weights[1:], axis=0))[0]
    x[0, 3] = np.nan
    result = pca(np.column_stack([x, np.full(400, 1e9)]), 4, weights=weights, solver="krylov")
    np.testing.assert_allclose(result.eigenvalues, expected[:4], rtol=1e-8)


def test_the_spread_left_out_is_estimated_closely():
    spreads = np.r_[9, 8, np.linspace(3, 0.5, 190)]
    residual, rest = (
        pca(with_spreads(spreads), 2, solver="krylov")._fit.basis.residual,
        spreads[2:] ** 2 / 399,
    )
    assert residual.variance == pytest.approx(rest.sum(), rel=1e-8)
    assert residual.second == pytest.approx((rest**2).sum() / rest.sum() ** 2, rel=0.1)
    assert residual.third == pytest.approx((rest**3).sum() / rest.sum() ** 3, rel=0.2)


@pytest.mark.parametrize("fallback", [[], [solve.Attempt("covariance")]])
def test_running_out_of_steps_is_said_or_mended(monkeypatch, fallback):
    monkeypatch.setattr(
        "eigenlens._fit.fitting.plan", lambda *_: [solve.Attempt("krylov", steps=2), *fallback]
    )
    x = np.random.default_rng(0).standard_normal((400, 250))
    result = pca(x, 3)
    assert ("not-converged" in codes(result, "warning")) == (not fallback)
    if fallback:
        assert_promise(result, by_svd(x))


@pytest.mark.slow
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_columns_in_huge_units_are_taken_out_and_the_rest_resolved(form):
    x = sp.random_array((600, 150), density=0.1, rng=0).toarray() * np.r_[1e10, 1e5, 9, 7, 5, np.ones(145)]
    result, by_qr = pca(form(x), 5, solver="krylov"), pca(x, solver="qr")
    assert "low-precision" not in codes(result)
    assert_promise(result, (by_qr.eigenvalues.to_numpy(), by_qr.loadings.to_numpy()))
    assert result._fit.basis.residual.variance == pytest.approx(by_qr.eigenvalues[5:].sum(), rel=0.2)
    assert verify(result)["holds"].all()
