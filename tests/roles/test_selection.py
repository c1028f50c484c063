"""Choosing rows and columns, weights, and matching new rows to a model."""

import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, assert_promise, by_svd, codes, correlated, subjects
from refusals import refused

from eigenlens import pca
from eigenlens._rows.sampling import sample_rows


@pytest.fixture
def table():
    numbers = pd.DataFrame(correlated(10, 4), list("ABCDEFGHIJ"), ["height", "w..kg", "arm", "leg"])
    return numbers.assign(team=list("xxyyyzzxyz"))


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        ({"columns": ["leg", "height"]}, ["leg", "height"]),
        ({"columns": "arm..team"}, ["arm", "leg"]),
        ({"columns": ["w..kg..leg"], "exclude": "arm"}, ["w..kg", "leg"]),
        ({"exclude": "w..kg"}, ["height", "arm", "leg"]),
        ({"labels": "arm", "supplementary": "leg"}, ["height", "w..kg"]),
    ],
)
def test_columns(table, options, variables):
    result = pca(table, **options)
    assert result.variables == variables
    assert_promise(result, by_svd(table[variables]))


def test_excluded_rows_are_gone_and_supplementary_rows_are_only_scored(table):
    table.loc["B", "arm"] = np.inf
    result, rest = pca(table, exclude_rows="B", supplementary_rows=["C", "J"]), pca(table.drop(list("BCJ")))
    assert result.n_rows == 7
    pd.testing.assert_frame_equal(result.scores, rest.transform(table.drop("B")))


@pytest.mark.parametrize(
    ("index", "label"),
    [(None, 3), (None, "3"), (pd.date_range("2024-01-01", periods=10), "2024-01-04"),
     (pd.date_range("2024-01-01", periods=10), pd.Timestamp("2024-01-04")), (np.arange(10) / 3, 1)],
)  # fmt: skip
def test_a_row_is_found_as_its_label_is_typed(index, label):
    x = correlated(10, 3)
    assert_promise(
        pca(x if index is None else pd.DataFrame(x, index), exclude_rows=label), by_svd(np.delete(x, 3, 0))
    )


def test_an_excluded_total_is_not_pointed_out(table):
    table = table.drop(columns="team") + 10
    table.loc["Total"] = table.sum()
    assert subjects(pca(table), "total-row") == ["Total"]
    assert "total-row" not in codes(pca(table, supplementary_rows="Total"))


@pytest.mark.parametrize("solver", ["covariance", "gram", "qr", "krylov"])
def test_a_weight_is_that_many_copies(table, solver):
    weights = pd.Series([2, 0, 1, 3, 1, 1, 5, 1, 0, 2], table.index)
    copies = by_svd(table.iloc[:, :4].to_numpy().repeat(weights, axis=0), scale=True)
    for data, given in (table, weights.tolist()), (table, weights[::-1]), (table.assign(n=weights), "n"):
        result = pca(data, weights=given, scale=True, solver=solver)
        assert result.n_rows == 8
        assert_promise(result, copies)


def test_supplementary_columns_against_pandas_on_repeated_rows(table):
    table["count"] = [2, 1, 1, 3, 1, 1, 5, 1, 0, 2]
    table.loc["C", "leg"], table.loc["D", "team"], table.loc["E", "arm"] = np.nan, None, np.nan
    result = pca(table, 2, supplementary=["leg", "team"], weights="count", supplementary_rows="A")
    copies = table.join(result.scores).drop(["A", "E"]).pipe(lambda t: t.loc[t.index.repeat(t["count"])])
    assert_close(
        result.supplementary_loadings.loc["leg"], copies.corr(numeric_only=True).loc["leg", ["PC1", "PC2"]]
    )
    assert_close(result.category_means.loc["team"], copies.groupby("team")[["PC1", "PC2"]].mean())
    assert pca(table).supplementary_loadings.empty
    assert pca(table).category_means.empty


@pytest.mark.parametrize(
    ("options", "key", "values"),
    [
        ({"columns": ["hieght"]}, "fit.no_such_column", {"name": "hieght"}),
        ({"labels": "zzz"}, "fit.no_such_column", {"name": "zzz"}),
        ({"columns": "leg..arm"}, "fit.backward_range", {"right": "arm..leg"}),
        ({"columns": ["arm", "team"]}, "roles.text_named", {"columns": ("team",)}),
        ({"exclude": "height..leg"}, "roles.only_text", {"columns": ("team",)}),
        ({"supplementary_rows": "b"}, "fit.no_such_row", {"label": "b"}),
        ({"include_rows": "b"}, "fit.no_such_row", {"label": "b"}),
        ({"weights": [1] * 9 + [-1]}, "fit.bad_weight", {"value": -1}),
        ({"weights": "team"}, "roles.text_weights", {"column": "team"}),
    ],
)
def test_a_bad_selection_is_named(table, options, key, values):
    with refused(key, **values):
        pca(table, **options)


def test_a_gap_can_be_an_error(table):
    table.loc["G", "arm"] = np.nan
    with refused("fit.gap_refused", column="arm"):
        pca(table, missing="error")


def test_new_rows_by_name_or_by_position(table):
    named, x = pca(table, exclude="arm"), table.iloc[:, :4].to_numpy()
    unnamed = pca(x, exclude="x3")
    for result in named, unnamed:
        assert_close(result.transform(x[:, [0, 1, 3]]), named.scores)
    assert_close(named.transform(table.iloc[:, ::-1]), named.scores)
    assert_close(unnamed.transform(x), named.scores)
    assert named.transform(table[:0]).shape == (0, 3)
    for data, key, values in [
        (x, "fit.wrong_width", {"found": 4}),
        (table.rename(columns={"leg": "Leg"}), "fit.missing_variables", {"names": ["leg"]}),
        (table.assign(leg="long"), "fit.text_column", {"column": "leg"}),
        (table.assign(leg=np.inf), "fit.infinite", {"column": "leg"}),
    ]:
        with refused(key, **values):
            named.transform(data)


def test_a_cell_of_a_small_array_that_changed_after_the_fit_is_noticed():
    x = correlated(50, 3) + 1e6
    result = pca(x)
    x[17, 1] += 1e-9
    with refused("fit.data_changed"):
        _ = result.scores


def test_a_sample_is_uniform_and_does_not_depend_on_the_batches():
    x = np.column_stack([np.arange(200_000.0), np.ones(200_000)])
    array, frame = (
        sample_rows(pca(data)._fit.source, 1000).x for data in (x, pd.DataFrame(x).astype({1: int}))
    )
    np.testing.assert_array_equal(array, frame)
    assert len(np.unique(array[:, 0])) == 1000
    assert abs(array[:, 0].mean() - 100_000) < 4 * 200_000 / np.sqrt(12 * 1000)


def test_a_series_of_weights_follows_only_a_frames_own_index():
    table = (
        pd.DataFrame(correlated(30, 3), columns=list("abc")).assign(n=np.arange(30) % 7 + 1).sort_values("a")
    )
    expected, numbers = pca(table, weights="n").eigenvalues, table[list("abc")]
    assert_close(pca(numbers.to_numpy(), weights=table["n"]).eigenvalues, expected)
    assert_close(pca(numbers.assign(id=range(30)), labels="id", weights=table["n"]).eigenvalues, expected)


def test_a_mask_is_not_taken_for_the_labels_0_and_1():
    table = pd.DataFrame(correlated(10, 3))
    with refused("fit.mask_for_labels"):
        pca(table, exclude_rows=table[0] > 0)


def test_a_word_among_a_frames_numbers_is_a_warning(table):
    result = pca(table.assign(arm=[*range(9), "absent"], postcode=list("1234567890")))
    assert [(note.level, note.subjects) for note in result.notes if note.code == "non-numeric-column"] == [
        ("warning", ("arm",)),
        ("info", ("team", "postcode")),
    ]


def test_one_new_row_as_people_have_it(table):
    result, row = pca(table), table.loc["C"]
    for data in row, row.to_dict(), [row.to_dict()]:
        assert_close(result.transform(data), result.scores.loc[["C"]])
    assert result.transform(row.to_dict() | {"arm": None}).isna().all(axis=None)


def test_weights_in_another_order_are_refused_where_labels_repeat(table):
    table = table.set_axis(list("ABCDEABCDE"))
    weights = pd.Series(np.arange(1.0, 11), table.index)
    assert_close(pca(table, weights=weights).mean, np.average(table.iloc[:, :4], axis=0, weights=weights))
    with refused("fit.unaligned"):
        pca(table, weights=weights[::-1])


def test_a_day_names_the_row_of_its_midnight(table):
    dated = table.assign(day=pd.date_range("2025-01-01", periods=10))
    assert_close(pca(dated, labels="day", exclude_rows="2025-01-01").mean, table.iloc[1:, :4].mean())


def test_rotated_scores_are_not_taken_for_a_typing_error(table):
    result = pca(table, 2)
    with refused("fit.rotated_scores"):
        result.inverse_transform(result.scores.set_axis(["RC1", "RC2"], axis=1))
