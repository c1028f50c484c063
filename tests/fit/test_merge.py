"""Merged parts give the analysis of their stacked rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import assert_close, assert_promise, by_mpmath, by_svd, codes, correlated
from refusals import refused
from simulated import with_gaps

import eigenlens
from eigenlens import load, merge, pca, pca_from_matrix
from eigenlens._options import Options
from eigenlens.sklearn import PCA

TABLE = pd.DataFrame(correlated(90, 4) + np.linspace(0, 3, 90)[:, None] + 1e9, columns=list("abcd"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scale", "solver"), [(False, "auto"), (True, "auto"), (False, "qr"), (True, "krylov")]
)
def test_every_kind_of_part_adds_its_rows(scale, solver, tmp_path):
    pca(TABLE[:20], 2, scale=scale, solver=solver).save(tmp_path / "m.json", mergeable=True)
    TABLE[60:89].to_parquet(tmp_path / "t.parquet", index=False)
    result = merge(
        load(tmp_path / "m.json"),
        pca(TABLE[20:40][list("dcab")], 1, solver=solver),
        pca(TABLE[40:60], scale="pareto").model,
        tmp_path / "t.parquet",
        TABLE.iloc[89],
    )
    assert (result.n_rows, len(result.eigenvalues)) == (90, 2)
    assert_promise(result, by_mpmath(TABLE.to_numpy(), scale))
    assert_close(result.covariance, (TABLE - 1e9).corr() if scale else (TABLE - 1e9).cov())


@pytest.mark.slow
def test_a_hundred_saves_and_merges_lose_nothing(tmp_path):
    x = correlated(305, 3) * [1e5, 1, 1e-5]
    result = pca(x[:5], 3)
    for start in range(5, 305, 3):
        result.save(tmp_path / "m.json", mergeable=True)
        result = merge(load(tmp_path / "m.json"), x[start : start + 3])
    assert_promise(result, by_mpmath(x))
    assert "low-precision" not in codes(result)


def test_a_first_part_that_kept_all_gains_components_with_its_rows():
    x = correlated(12, 6)
    assert_promise(result := merge(pca(x[:3]), x[3:]), by_svd(x))
    assert len(result.eigenvalues) == 6


def test_a_column_that_was_constant_in_each_part_varies_in_the_whole(tmp_path):
    table = (TABLE - 1e9).assign(dose=[1.0] * 45 + [4.0] * 45)
    for name, rows in ("a", table[:45]), ("b", table[45:]):
        pca(rows, 2, scale=True).save(tmp_path / f"{name}.json", mergeable=True)
    assert_promise(merge(load(tmp_path / "a.json"), load(tmp_path / "b.json")), by_svd(table, scale=True))


def test_new_rows_are_prepared_and_weighted_like_the_first(tmp_path):
    table = np.exp((TABLE - 1e9) / 4).assign(w=np.arange(90) % 3 + 1)
    pca(table[:50], 2, log=True, weights="w").save(tmp_path / "m.json", mergeable=True)
    repeated = np.log(table[list("abcd")].to_numpy()).repeat(table.w, axis=0)
    assert_promise(merge(load(tmp_path / "m.json"), table[50:]), by_svd(repeated))


def test_published_summaries_can_be_pooled():
    table = TABLE - 1e9
    parts = [pca_from_matrix(rows.cov(), n_rows=45, mean=rows.mean()) for rows in (table[:45], table[45:])]
    assert_promise(merge(*parts), by_svd(table))


def test_a_gap_in_new_rows_is_reported():
    result = merge(pca(TABLE[:50]), TABLE[50:].assign(a=TABLE.a.mask(TABLE.index == 60)))
    assert result.n_rows == 89
    assert "rows-dropped" in codes(result, "warning")


def test_the_result_answers_what_needs_no_rows():
    result, x = merge(pca(TABLE[:50], 1, scale=True), TABLE[50:]), (TABLE - 1e9).to_numpy()
    values = by_svd(x, scale=True)[0]
    assert eigenlens.choose_components(result).counts["kaiser"] == (values > 1).sum()
    assert eigenlens.adequacy(result).chi2 == pytest.approx(-(89 - 13 / 6) * np.log(values).sum())
    with refused("model.no_rows.merged"):
        _ = result.scores


def test_what_does_not_match_is_refused(tmp_path):
    first, gappy = pca(TABLE, 2), TABLE.mask(np.eye(90, 4, dtype=bool))
    pca(TABLE).save(tmp_path / "thin.json")
    pca(TABLE, 2).save(tmp_path / "same.json", mergeable=True)
    TABLE[:9].to_csv(rows := tmp_path / "rows.csv", index=False)
    for parts, key in [
        ((), "merge.first_part"),
        ((TABLE, first), "merge.first_part"),
        ((load(tmp_path / "thin.json"), TABLE), "merge.not_mergeable"),
        ((first, pca(TABLE.drop(columns="c"))), "merge.other_variables"),
        ((first, TABLE.drop(columns="c")), "fit.missing_variables"),
        ((first, pca(TABLE, log=True)), "merge.other_preparation"),
        ((first, pca(gappy, missing="pairwise")), "merge.across_gaps"),
        ((pca(TABLE, weights=np.arange(90)), TABLE), "merge.weights_not_a_column"),
        ((pca(TABLE.assign(e=list("uv") * 45), mixed=True), TABLE), "merge.mixed"),
        ((first, load(tmp_path / "same.json")), "merge.same_rows"),
        ((pca(TABLE[:9]), first, first), "merge.same_rows"),
        ((pca(rows), rows), "merge.same_rows"),
        ((first, rows, tmp_path / "." / "rows.csv"), "merge.same_file"),
    ]:
        with refused(key):
            merge(*parts)


@pytest.mark.parametrize(
    ("options", "share_of_gaps"),
    [({"robust": True}, 0), ({"polychoric": True}, 0), ({"polychoric": True}, 0.1), ({}, 0.1)],
)
def test_a_fit_that_cannot_be_saved_as_mergeable_is_offered_one_that_can(options, share_of_gaps, tmp_path):
    x = with_gaps((TABLE - 1e9).round().clip(-4, 6).to_numpy(), share_of_gaps)
    with pytest.raises(eigenlens.InputError) as caught:
        pca(x, 2, **options).save(tmp_path / "m.json", mergeable=True)
    (remedy,) = caught.value.remedies
    pca(x, 2, **Options(**options).mended(remedy).given()).save(tmp_path / "m.json", mergeable=True)


@pytest.mark.parametrize("incremental", [False, True])
def test_an_estimators_model_monitors_and_merges(incremental, tmp_path):
    table, estimator = TABLE - 1e9, PCA(2, scale=True)
    for rows in (table[:30], table[30:60]) if incremental else (table[:60],):
        (estimator.partial_fit if incremental else estimator.fit)(rows)
    estimator.model_.save(tmp_path / "m.json", mergeable=True)
    model = load(tmp_path / "m.json")
    assert_close(model.transform(table), estimator.transform(table))
    limit = eigenlens.outliers(pca(table[:60], 2, scale=True), table).q_limit
    assert eigenlens.outliers(model, table).q_limit == pytest.approx(limit)
    assert_promise(merge(model, table[60:]), by_svd(table, scale=True))


def test_new_rows_are_excluded_from_whichever_part_has_them():
    first = pca(TABLE[:30])
    merged = merge(first, TABLE[30:60], TABLE[60:], exclude_rows=[31, 80])
    assert_close(merged.eigenvalues, by_svd((TABLE - 1e9).drop([31, 80]))[0])
    with refused("fit.no_such_row"):
        merge(first, TABLE[30:60], TABLE[60:], exclude_rows=[5])
    for part in pca(TABLE[30:]), iter([TABLE[30:]]):
        with refused("merge.no_rows_to_exclude"):
            merge(first, part, exclude_rows=[31])


def test_vectors_longer_than_the_models_get_a_warning():
    rows = correlated(30, 8)
    model = pca(pl.DataFrame({"vector": rows[:20, :4]}), 2)
    longer = pl.DataFrame({"vector": rows})
    (message,) = (note.message for note in merge(model, longer).notes if note.code == "layout")
    assert (message.key, message.values["found"], message.values["used"]) == ("fit.longer_vectors", 8, 4)
    with pytest.warns(eigenlens.AnalysisWarning) as caught:
        model.transform(longer)
    assert (caught[0].filename, caught[0].message.note.message) == (__file__, message)
    assert "layout" not in codes(merge(model, pl.DataFrame({"id": range(30), "vector": rows[:, :4]})))


def test_models_whose_cells_had_other_units_are_refused(tmp_path):
    for name, unit in ("dollars", "$"), ("yen", "¥"):
        lines = (f"{unit}{a:.2f},{b}" for a, b in correlated(9, 2).round(2) + 9 * len(name))
        (tmp_path / f"{name}.csv").write_text("\n".join(["price,length", *lines]), "utf-8")
    with refused("merge.other_units", columns=["price"]):
        merge(pca(tmp_path / "dollars.csv"), pca(tmp_path / "yen.csv"))


def test_what_a_step_learnt_from_the_first_part_is_kept_and_said():
    table = (TABLE - 1e9) * [1, 1e-9, 1e-9, 1]
    merged = merge(pca(table[:40], prepare="top:2"), table[40:])
    assert_close(merged.covariance, table[["a", "d"]].cov())
    assert "recipe-reused" in codes(merged, "info")
