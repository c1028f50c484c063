import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from refusals import offered, refused
from simulated import eigenpairs, grouped, with_gaps

from eigenlens import load, merge, pca, verify
from eigenlens._fit.estimates import imputed as imputation
from eigenlens._rows.source import Source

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
    assert codes(result)["rows-without-scores"].message.values["n"] == table.isna().any(axis=1).sum()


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
    assert (note.level, note.message.key) == ("info", "gaps.filled_by_cv")
    assert (note.message.values["n"], note.message.values["rank"]) == (np.isnan(x).sum(), 3)
    assert codes(pca(x, 2, missing="impute"))["gaps-filled"].message.values["rank"] == 2
    assert len(pca(x, "auto", missing="impute").eigenvalues) == 3


@pytest.mark.slow
def test_an_iteration_that_does_not_settle_is_a_warning(monkeypatch):
    monkeypatch.setattr(imputation.Imputer, "distance", lambda *_: 1.0)
    monkeypatch.setattr(imputation, "_SMALL_TABLE", 0)  # a larger table gets fewer rounds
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
    with refused("fit.data_changed"):
        _ = result.scores


@pytest.mark.parametrize("missing", METHODS)
def test_what_cannot_be_estimated_is_named(missing):
    x = with_gaps(grouped(30, 3, [2]), 0.1)
    with refused("gaps.solver_with_gaps", solver="qr"):
        pca(x, missing=missing, solver="qr")
    with refused("fit.too_many_components", k=4):
        pca(x, 4, missing=missing)
    x[1:, 2] = np.nan
    with refused("gaps.too_few_values", columns=["x3"]):
        pca(x, missing=missing)


def test_columns_that_share_no_rows_have_no_pairwise_entry():
    x = grouped(40, 4, [2])
    x[:20, 1] = x[20:, 3] = np.nan
    with refused("gaps.no_shared_rows", first="x2", second="x4"):
        pca(x, missing="pairwise")
    assert pca(x, 1, missing="impute").loadings["PC1"].min() > 0.7


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("missing", ["auto", "zero", *METHODS])
def test_a_wholly_blank_row_is_no_observation(missing, container):
    x, weights = with_gaps(grouped(40, 4, [2]), 0.1), np.linspace(1, 2, 70)
    padded = container(np.vstack([x, np.full((30, 4), np.nan)]))
    result, expected = (pca(t, 1, missing=missing, weights=weights[: t.shape[0]]) for t in (padded, x))
    assert result.n_rows == 40
    np.testing.assert_allclose(result.covariance, expected.covariance)
    np.testing.assert_allclose(result.scores, expected.scores.reindex(range(70)))
    assert codes(result)["rows-dropped"].message.values == {"n": 30}


def gaps_in_first(count, p=4):
    """Fifty rows, of which so many have one gap, in one column after another."""
    table = pd.DataFrame(grouped(50, p, [2])).add_prefix("v")
    return table.mask((np.arange(50)[:, None] % p == np.arange(p)) & (np.arange(50) < count)[:, None])


@pytest.mark.parametrize(
    ("count", "chosen", "code"), [(10, "drop", "rows-dropped"), (11, "impute", "gaps-filled")]
)
def test_by_default_at_most_a_fifth_of_the_rows_is_dropped(count, chosen, code):
    table = gaps_in_first(count)
    result = pca(table, 1)
    pd.testing.assert_frame_equal(result.scores, pca(table, 1, missing=chosen).scores)
    assert codes(result)[code].level == "warning"
    rows = {pca(table, 1, **changes).n_rows for changes in offered(codes(result)[code])}
    assert rows - {result.n_rows}


@pytest.mark.parametrize("options", [{}, {"as_is": True}, {"prepare": "snv"}, {"columns": "v0..rare"}])
def test_a_column_that_is_over_half_gaps_is_left_out(options):
    table = gaps_in_first(0).assign(rare=np.where(np.arange(50) < 24, grouped(50, 1, [1])[:, 0], np.nan))
    result = pca(table, 2, **options)
    expected = pca(table.drop(columns="rare"), 2, prepare=options.get("prepare"))
    pd.testing.assert_frame_equal(result.model.transform(table), expected.scores)
    assert codes(result)["empty-column"].subjects == ("rare",)
    assert result._fit.roles.names("empty") == ["rare"]


def test_a_column_that_is_named_or_only_half_gaps_stays():
    rare = pd.Series(grouped(50, 1, [1], 3)[:25, 0])
    assert "rare" in pca(gaps_in_first(0).assign(rare=rare), 1).variables
    table = gaps_in_first(0).assign(rare=rare[:20])
    undo = offered(codes(pca(table, 1))["empty-column"])[0]
    for options in undo, {"columns": list(table)}, {"column_weights": {"rare": 2}}:
        assert "rare" in pca(table, 1, **options).variables


@pytest.mark.parametrize(
    ("given", "options", "key"),
    [
        (lambda table: iter([table]), {}, "cannot_fill"),
        (pd.DataFrame, {"solver": "qr"}, "cannot_fill"),
        (pd.DataFrame, {"prepare": "snv"}, "cannot_fill"),
        (pd.DataFrame, {"prepare": "snv", "missing": "impute"}, "needs_whole_rows"),
        (lambda table: table.mask(np.isnan(with_gaps(table, 0.65))), {}, "mostly_gaps"),
    ],
)
def test_gaps_that_cannot_be_filled_are_refused_with_remedies_that_work(given, options, key):
    with refused(f"gaps.{key}") as caught:
        pca(given(gaps_in_first(20)), 1, **options)
    assert len(caught.value.remedies) > 1
    for changes in offered(caught.value):
        assert pca(given(gaps_in_first(20)), 1, **options | changes).n_rows >= 30


def test_a_table_without_gaps_is_read_once(monkeypatch):
    passes, reduce = [], Source.reduce
    monkeypatch.setattr(Source, "reduce", lambda *args, **more: passes.append(1) or reduce(*args, **more))
    pca(gaps_in_first(0))
    assert len(passes) == 1


def test_gaps_that_count_as_zero_do_so_in_new_rows_too(tmp_path):
    table = gaps_in_first(30).abs()
    expected = pca(table.fillna(0), 2, log1p=True)
    pca(table[:25], 2, log1p=True, missing="zero").save(tmp_path / "m.json", mergeable=True)
    merged = merge(load(tmp_path / "m.json"), table[25:])
    pd.testing.assert_frame_equal(merged.transform(table), expected.scores)


def test_a_long_table_that_lacks_most_pairs_is_asked_what_they_mean():
    wide = pd.DataFrame(grouped(12, 7, [2]), [f"site {i}" for i in range(12)]).add_prefix("species ")
    wide.iloc[4:, 2:] = np.nan
    long = wide.rename_axis("site").reset_index().melt("site").dropna()
    with refused("gaps.mostly_gaps") as caught:
        pca(long, long=("site", "variable", "value"))
    result = pca(long, long=("site", "variable", "value"), **offered(caught.value)[0])
    np.testing.assert_allclose(result.covariance, wide.fillna(0).cov())


def test_gaps_in_the_column_that_divides_or_in_categories_are_put_down_to_that_column():
    table = gaps_in_first(0).assign(
        people=pd.Series(np.linspace(1, 2, 45) ** 2), kind=pd.Series(list("uv") * 10)
    )
    note = codes(pca(table, per="people"))["rows-dropped"]
    assert (note.subjects, note.remedies) == (("people",), ())
    assert codes(pca(table, mixed=True))["empty-column"].subjects == ("kind",)
