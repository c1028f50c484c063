import numpy as np
import pandas as pd
import pytest
from simulated import eigenpairs, grouped, with_gaps

from eigenlens import InputError, load, pca, verify
from eigenlens._fit.estimates import imputed as imputation

METHODS = ["pairwise", "impute"]


def codes(result):
    return {note.code: note for note in result.notes}


@pytest.mark.parametrize("scale", [False, True])
def test_the_pairwise_matrix_is_that_of_pandas(scale):
    table = pd.DataFrame(with_gaps(grouped(200, 5, [1, 1]) * [1, 10, 100, 1e3, 1e4], 0.2))
    result, matrix = pca(table, 2, scale=scale, missing="pairwise"), table.corr() if scale else table.cov()
    np.testing.assert_allclose(result.covariance, matrix)
    np.testing.assert_allclose(
        np.r_[result.eigenvalues, result._fit.solution.left_out], eigenpairs(matrix.to_numpy(), 5)[0]
    )
    np.testing.assert_allclose([result.mean, result.std], [table.mean(), table.std()])
    assert result.n_rows == 200
    assert result.scores["PC1"].isna().equals(table.isna().any(axis=1))
    assert "rows-dropped" not in codes(result)


@pytest.mark.parametrize("scale", [False, True])
def test_an_indefinite_matrix_is_repaired_with_its_diagonal_kept(scale):
    table = pd.DataFrame(with_gaps(grouped(20, 30, [4]), 0.15))
    result = pca(table, scale=scale, missing="pairwise")
    assert codes(result)["not-positive-definite"].level == "warning"
    assert "low-precision" not in codes(result)
    np.testing.assert_allclose(np.diag(result.covariance), 1 if scale else table.var())
    assert np.linalg.eigvalsh(result.covariance)[0] > -1e-10
    assert np.r_[result.eigenvalues, result._fit.solution.left_out].sum() == pytest.approx(
        result.total_variance
    )


def test_at_full_rank_imputation_is_near_the_maximum_likelihood_answer():
    # Gaps in one column that depend on the other: the estimate has a closed form (Anderson, 1957).
    x = grouped(4000, 2, [1.5])
    seen = x[:, 0] < 0.5
    slope, intercept = np.polyfit(*x[seen].T, 1)
    noise = np.var(x[seen, 1] - slope * x[seen, 0])
    result = pca(np.column_stack([x[:, 0], np.where(seen, x[:, 1], np.nan)]), 2, missing="impute")
    assert result.mean["x2"] == pytest.approx(intercept + slope * x[:, 0].mean(), abs=1e-3)
    variance = x[:, 0].var(ddof=1)
    np.testing.assert_allclose(result.covariance["x2"], [slope * variance, noise + slope**2 * variance], 1e-3)


@pytest.mark.parametrize(("n", "p"), [(1500, 12), (40, 500)])
def test_imputation_recovers_the_complete_tables_analysis(n, p):
    x = grouped(n, p, [2.5, 1.5])
    whole, result = pca(x, 2), pca(with_gaps(x, 0.25), 2, missing="impute")
    np.testing.assert_allclose(result.eigenvalues, whole.eigenvalues, rtol=0.04)
    assert result.total_variance == pytest.approx(whole.total_variance, rel=0.02)
    assert result.eigenvalues.sum() + result._fit.basis.residual.variance == pytest.approx(
        result.total_variance
    )
    assert result.scores.corrwith(whole.scores).min() > 0.97
    assert 1e-6 < verify(result)["error"].max() < 0.1
    assert "not-converged" not in codes(result)


def test_a_table_of_exact_low_rank_is_restored():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 10))
    np.testing.assert_allclose(
        pca(with_gaps(x, 0.1), 2, missing="impute").scores, pca(x, 2).scores, atol=1e-5
    )


def test_the_note_gives_the_cells_and_the_rank():
    x = with_gaps(grouped(300, 12, [2, 2, 2]), 0.1)
    note = codes(pca(x, missing="impute"))["gaps-filled"]
    assert note.message.startswith(f"{np.isnan(x).sum()} gaps")
    assert "3 components, a number chosen by cross-validation" in note.message
    assert "2 components." in codes(pca(x, 2, missing="impute"))["gaps-filled"].message
    assert len(pca(x, "auto", missing="impute").eigenvalues) == 3


@pytest.mark.slow
def test_an_iteration_that_does_not_settle_is_a_warning(monkeypatch):
    monkeypatch.setattr(imputation.Imputer, "distance", lambda *_: 1.0)
    result = pca(with_gaps(grouped(8, 2, [2]), 0.2), 1, missing="impute")
    assert codes(result)["not-converged"].level == "warning"


@pytest.mark.parametrize("missing", METHODS)
def test_units_offsets_and_constant_columns_change_nothing(missing):
    x = with_gaps(np.column_stack([grouped(100, 6, [2, 1]), np.full(100, 0.1)]), 0.15)
    x[3], units = np.nan, np.logspace(-9, 9, 7)
    plain, moved = (pca(table, 2, scale=True, missing=missing) for table in (x, (x + 1e6) * units))
    np.testing.assert_allclose(moved.loadings, plain.loadings, atol=1e-7)
    np.testing.assert_allclose(pca(x * units, 2, missing=missing).std / units, plain.std, rtol=1e-7)
    assert codes(moved)["constant-column"].subjects == ("x7",)


@pytest.mark.parametrize("missing", METHODS)
def test_a_table_without_gaps_is_analysed_as_usual(missing):
    x = grouped(50, 4, [2])
    pd.testing.assert_frame_equal(pca(x, missing=missing).loadings, pca(x).loadings, check_exact=True)


@pytest.mark.parametrize("missing", METHODS)
def test_the_data_is_left_alone_and_a_later_change_is_noticed(missing, tmp_path):
    x = with_gaps(grouped(50, 4, [2]), 0.1)
    before, result = x.copy(), pca(x, 2, missing=missing)
    np.testing.assert_array_equal(x, before)
    result.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(load(tmp_path / "model.json").loadings, result.loadings)
    x[np.isnan(x)] = 9
    with pytest.raises(InputError, match="changed"):
        _ = result.scores


@pytest.mark.parametrize("missing", METHODS)
def test_what_cannot_be_estimated_is_named(missing):
    x = with_gaps(grouped(30, 3, [2]), 0.1)
    with pytest.raises(InputError, match="qr solver"):
        pca(x, missing=missing, solver="qr")
    with pytest.raises(InputError, match="Cannot keep 4"):
        pca(x, 4, missing=missing)
    x[1:, 2] = np.nan
    with pytest.raises(InputError, match="“x3” has fewer than 2 values"):
        pca(x, missing=missing)


def test_columns_that_share_no_rows_have_no_pairwise_entry():
    x = grouped(40, 4, [2])
    x[:20, 1] = x[20:, 3] = np.nan
    with pytest.raises(InputError, match="both “x2” and “x4”"):
        pca(x, missing="pairwise")
    assert pca(x, 1, missing="impute").loadings["PC1"].min() > 0.7
