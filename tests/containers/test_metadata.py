"""Names, labels, categories and metadata act as if they had been columns of the table."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from command_line import succeed
from oracles import assert_close, assert_promise, by_svd, codes, correlated
from refusals import refused

from eigenlens import InputError, load, pca, verify

X = correlated(40, 3)
IDS = [f"s{row}" for row in range(40)]
TABLE = pd.DataFrame(X, pd.Index(IDS, name="sample"), list("abc"))
ABOUT = pd.DataFrame(
    {
        "site": ["north", "south"] * 20,
        "dose": np.arange(40) % 3,
        "age": np.arange(40.0) ** 2 % 31,
        "n": [1, 3] * 20,
    },
    TABLE.index,
)
SHUFFLED = (
    pd.concat([ABOUT, ABOUT[:2].set_axis(["spare", "spare"])])
    .rename_axis("sample")
    .sample(frac=1, random_state=0)
)
ROLES = {"supplementary": ["site", "age"], "categorical": "dose", "weights": "n"}


def assert_described(result):
    assert_promise(result, by_svd(np.repeat(X, ABOUT.n, axis=0)))
    scores = result.transform(X).set_axis(IDS).loc[ABOUT.index.repeat(ABOUT.n)]
    about = ABOUT.loc[scores.index]
    for column in "site", "dose":
        assert_close(result.category_means.loc[column], scores.groupby(about[column].to_numpy()).mean())
    assert_close(result.supplementary_loadings.loc["age"], np.corrcoef(about.age, scores.T)[0, 1:])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "metadata"),
    [
        ("frame", "column"),
        ("polars", "index"),
        ("dask", "file"),
        ("file", "index"),
        ("file", "file"),
        ("sparse", "column"),
    ],
)
def test_metadata_is_joined_by_label(data, metadata, tmp_path):
    TABLE.to_csv(tmp_path / "data.csv")
    SHUFFLED.to_csv(tmp_path / "about.csv")
    data, options = {
        "frame": (TABLE, {}),
        "polars": (pl.from_pandas(TABLE.reset_index()), {"labels": "sample"}),
        "dask": (dd.from_pandas(TABLE, npartitions=3), {}),
        "file": (tmp_path / "data.csv", {}),
        "sparse": (sp.csr_array(X), {"labels": TABLE.index}),
    }[data]
    metadata = {"index": SHUFFLED, "column": SHUFFLED.reset_index(), "file": tmp_path / "about.csv"}[metadata]
    assert_described(pca(data, metadata=metadata, **options, **ROLES))


def test_tables_without_labels_are_joined_by_position():
    about = ABOUT.reset_index()
    result = pca(X, metadata=about, labels="sample", **ROLES)
    assert_described(result)
    assert result.scores.index.tolist() == IDS
    assert verify(result)["holds"].all()
    assert "layout" in codes(pca(X[:30], metadata=about), "warning")
    with refused("sources.short_metadata", found=30):
        pca(X, metadata=about[:30])


@pytest.mark.parametrize(
    ("options", "key", "values"),
    [
        ({"metadata": ABOUT.drop("s7")}, "sources.no_partner", {"label": "s7"}),
        ({"metadata": pd.concat([ABOUT, ABOUT[9:10]])}, "sources.two_partners", {"label": "s9"}),
        ({"metadata": ABOUT, "columns": ["a", "b", "age"]}, "roles.metadata_not_fitted", {}),
        ({"names": list("xyz")}, "sources.named_already", {}),
        ({"labels": IDS[1:]}, "sources.one_per_row", {"n": 40}),
    ],
)
def test_what_does_not_fit_is_refused(options, key, values):
    with refused(key, **values):
        pca(TABLE, **options)


def test_metadata_without_labels_is_matched_by_its_first_column_and_never_by_chance():
    about = ABOUT.set_axis(pd.Index(range(1, 41), name="ID"))
    about = pd.concat([about, about[:5].rename(index=lambda number: number + 40)])[::-1].reset_index()
    assert_described(pca(TABLE.set_axis(pd.Index(range(1, 41), name="id")), metadata=about, **ROLES))
    filtered = pca(TABLE.reset_index(drop=True)[1::2], metadata=ABOUT.reset_index(), labels="sample")
    assert filtered.scores.index.tolist() == IDS[1::2]


def test_an_excluded_row_needs_no_partner():
    assert pca(TABLE, metadata=ABOUT.drop("s7"), exclude_rows="s7", weights="n").n_rows == 39


def test_labels_are_compared_as_text():
    days = pd.date_range("2030", periods=40)
    for here, there in (np.arange(40) * 7, np.arange(40) * 7.0), (days, days.strftime("%Y-%m-%d")):
        assert_described(pca(TABLE.set_axis(here), metadata=ABOUT.set_axis(there)[::-1], **ROLES))


def test_codes_become_categories_and_a_gap_is_none():
    table = TABLE.assign(dose=ABOUT.dose.where(ABOUT.age > 0))
    result = pca(table, categorical="dose")
    assert result.variables == list("abc")
    assert list(map(str, result.category_means.loc["dose"].index)) == ["0", "1", "2"]


def test_a_named_array_is_matched_by_name_or_position(tmp_path):
    result = pca(X, names=list("abc"), labels=IDS, exclude="b", exclude_rows="s3")
    assert (result.variables, result.scores.index[3]) == (["a", "c"], "s4")
    result.save(tmp_path / "model.json")
    for model in result, load(tmp_path / "model.json"):
        for rows in X, TABLE[list("cba")]:
            assert_close(model.transform(rows)[4:], result.scores[3:])


def test_a_series_of_labels_or_weights_follows_the_index():
    assert pca(TABLE, labels=ABOUT.site[::-1]).scores.index.tolist() == ABOUT.site.tolist()
    assert_close(pca(TABLE, weights=ABOUT.n[::-1]).mean, np.average(X, axis=0, weights=ABOUT.n))
    with refused("sources.partly_aligned", labels=["s5"]):
        pca(TABLE, weights=ABOUT.n.rename({"s5": "S5"}))
    with pytest.raises(InputError, match="s1"):
        pca(TABLE, weights=np.ma.masked_equal(ABOUT.n.to_numpy(), 3))


def test_the_command_joins_metadata_for_new_rows_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("data.csv")
    SHUFFLED.to_csv("about.csv")
    common = "data.csv", "--metadata", "about.csv"
    succeed("analyze", *common, "--categorical", "dose,n", "--save", "model.json")
    succeed("transform", "model.json", *common, "--keep", "site,dose", "-o", "scores.csv")
    scores = pd.read_csv("scores.csv", index_col=0)
    pd.testing.assert_frame_equal(scores.iloc[:, :2], ABOUT[["site", "dose"]])


@pytest.mark.parametrize("as_file", [False, True])
def test_codes_that_both_tables_have_must_agree_in_a_join_by_position(as_file, tmp_path):
    pupils = pd.DataFrame({"組": np.repeat([1, 2, 3, 4], 10), "番号": np.tile(np.arange(1, 11), 4)})
    marks, clubs = pupils.join(pd.DataFrame(X).add_prefix("v")), pupils.assign(club=["art", "sport"] * 20)
    if as_file:
        marks.to_csv(tmp_path / "marks.csv", index=False)
        marks = tmp_path / "marks.csv"
    options = {"columns": "v*", "supplementary": "club"}
    assert pca(marks, metadata=clubs, **options).n_rows == 40
    with refused("sources.other_order", column="組", own="1", theirs="4"):
        pca(marks, metadata=clubs[::-1].reset_index(drop=True), **options)


def test_a_full_width_space_in_a_label_matches_a_plain_one():
    wide, plain = ([f"s{space}{row}" for row in range(40)] for space in "\u3000 ")
    about = pd.DataFrame({"w": np.arange(1, 41)}, index=plain)[::-1]
    result = pca(X, labels=wide, metadata=about, weights="w")
    np.testing.assert_allclose(result.mean, np.average(X, axis=0, weights=np.arange(1, 41)))


@pytest.mark.parametrize("keys", [IDS, range(100, 140)], ids=["text", "numbers"])
@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, lambda table: dd.from_pandas(table, 2)])
def test_a_column_that_both_tables_have_joins_them(keys, form):
    table = pd.DataFrame(X, columns=list("abc")).assign(tube=keys)[5:]
    about = ABOUT.assign(tube=keys).sample(frac=1, random_state=0).reset_index(drop=True)
    expected = np.average(X[5:], axis=0, weights=ABOUT.age[5:])
    for metadata in about, about.set_index("tube"):
        assert_close(pca(form(table), columns=list("abc"), metadata=metadata, weights="age").mean, expected)


def test_a_shared_column_that_is_no_key_must_agree_in_order():
    table, about = TABLE.assign(site=ABOUT.site).reset_index(drop=True), ABOUT.reset_index(drop=True)
    assert pca(table, metadata=about).n_rows == 40
    with pytest.raises(InputError) as caught:
        pca(table, metadata=about[::-1].reset_index(drop=True))
    assert caught.value.args[0].key == "sources.other_order"


def test_rows_without_a_partner_can_be_left_out_at_once():
    about = ABOUT.drop(["s7", "s9"])
    with pytest.raises(InputError) as caught:
        pca(TABLE, metadata=about)
    (leave_out,) = caught.value.remedies
    assert pca(TABLE, metadata=about, **leave_out.changes).n_rows == 38


@pytest.mark.parametrize("form", ["column", "polars", "file", "vector"])
def test_a_series_of_weights_follows_labels_of_any_origin(form, tmp_path):
    TABLE.to_csv(tmp_path / "data.csv")
    data, labels = {
        "column": (TABLE.reset_index(), "sample"),
        "polars": (pl.from_pandas(TABLE.reset_index()), "sample"),
        "file": (tmp_path / "data.csv", None),
        "vector": (X, IDS),
    }[form]
    longer = pd.concat([ABOUT.age[::-1], pd.Series({"spare": 9.0})])
    assert_close(pca(data, labels=labels, weights=longer).mean, np.average(X, axis=0, weights=ABOUT.age))
    with pytest.raises(InputError) as caught:
        pca(data, labels=labels, weights=ABOUT.age.rename(str.upper))
    assert caught.value.args[0].key == "sources.partly_aligned"


def test_a_series_still_follows_the_index_that_labels_replaced():
    table, weights = TABLE.reset_index(drop=True), ABOUT.age.reset_index(drop=True)
    for given in weights, weights.sort_values():
        result = pca(table, labels=list(range(39, -1, -1)), weights=given)
        assert_close(result.mean, np.average(X, axis=0, weights=weights))


@pytest.mark.parametrize("kind", ["int64", "Int64", "uint64", "category", object, "polars", "file"])
def test_long_codes_stay_apart(kind, tmp_path):
    owners = [1234567890123456789 + row % 4 for row in range(40)]
    table = TABLE.assign(owner=owners).reset_index(drop=True)
    table.to_csv(path := tmp_path / "data.csv", index=False)
    data = (
        path
        if kind == "file"
        else pl.from_pandas(table)
        if kind == "polars"
        else table.astype({"owner": kind})
    )
    assert sorted(pca(data, categorical="owner").category_means.loc["owner"].index) == owners[:4]


def test_codes_of_a_file_stay_as_typed(tmp_path):
    TABLE.assign(part=["1.1", "1.10", "01", "1", "NA"] * 8).to_csv(tmp_path / "data.csv")
    means = pca(tmp_path / "data.csv", categorical="part").category_means
    assert sorted(means.loc["part"].index) == ["01", "1", "1.1", "1.10"]


def test_frames_that_share_no_name_go_by_position_although_one_has_a_column_of_names():
    assert_described(pca(TABLE.reset_index(), metadata=ABOUT.reset_index(drop=True), **ROLES))


@pytest.mark.parametrize(("name", "keys"), [("Tube", IDS), ("tube", np.arange(40) / 4)])
def test_a_key_may_be_in_another_case_or_hold_fractions(name, keys):
    table = pd.DataFrame(X, columns=list("abc")).assign(tube=keys)
    about = ABOUT.assign(**{name: keys})[::-1].reset_index(drop=True)
    result = pca(table, columns=list("abc"), metadata=about, weights="age")
    assert_close(result.mean, np.average(X, axis=0, weights=ABOUT.age))


def test_a_series_finds_the_column_that_holds_its_labels():
    table = pd.DataFrame(X, columns=list("abc")).assign(site=ABOUT.site.to_numpy(), tube=IDS)
    assert_close(pca(table, weights=ABOUT.age[::-1]).mean, np.average(X, axis=0, weights=ABOUT.age))


def test_long_codes_beside_a_gap_stay_apart():
    owners = [None, *(1234567890123456789 + row % 3 for row in range(39))]
    result = pca({"a": X[:, 0], "b": X[:, 1], "owner": owners}, categorical="owner")
    assert sorted(result.category_means.loc["owner"].index) == owners[1:4]
