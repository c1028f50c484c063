"""One table gives one result, whatever holds it and however long it is. Expected values are pandas'."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from saved_tables import save
from taken_tables import marks, taken, with_row

from eigenlens import InputError, merge, pca, read_table
from eigenlens._roles import sample

CLEAN = marks(40).add_prefix("the pupil ", axis=0)


def spoilt():
    table = CLEAN.assign(Sum=CLEAN.sum(axis=1))
    table.iloc[[4, 9], 1] = -999
    table = with_row(table, "All", table.replace(-999, np.nan).sum()).rename_axis("name").reset_index()
    table.insert(0, "No.", [*range(1, 41), np.nan])
    table.insert(4, "v1_flag", np.arange(41) % 3)
    return table.assign(year=2030 + np.arange(41) % 4, ticket_id=np.arange(41) * 7 % 41 + 100)


@pytest.mark.slow
def test_every_holder_of_a_table_gives_the_same(tmp_path):
    table = spoilt()
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_parquet(tmp_path / "t.parquet")
    lazy = dd.from_pandas(table, 3)
    for data in table, pl.from_pandas(table), lazy, tmp_path / "t.csv", read_table(tmp_path / "t.parquet"):
        roles = taken(data)
        assert [roles.column(k).role for k in range(10)] == [
            "identifier", "label", "variable", "variable", "flag", "variable", "variable", "total",
            "descriptive", "identifier",
        ]  # fmt: skip
        np.testing.assert_allclose(pca(data).covariance, CLEAN.drop(CLEAN.index[[4, 9]]).cov())


def test_each_remedy_undoes_its_own_default_alone():
    table = spoilt()
    notes = [note for note in taken(table).notes if note.subjects != ("name",)]
    assert len(notes) == 7
    for note in notes:
        after = {(each.code, each.subjects) for each in taken(table, **note.remedies[0].changes).notes}
        assert {(each.code, each.subjects) for each in notes} - after == {(note.code, note.subjects)}


def test_a_frame_as_it_is_and_an_array_are_literal():
    table = spoilt().drop(columns="name").fillna(0)
    for roles in (
        taken(table, as_is=True),
        taken(table.to_numpy()),
        taken(table.to_numpy(), names=list(table)),
    ):
        assert [*roles.columns, *roles.rows, *roles.gap_codes] == []


def test_an_iterator_is_judged_by_its_first_batch():
    table = spoilt()[:40]
    np.testing.assert_allclose(
        pca(iter([table[:25], table[25:]])).mean, CLEAN.drop(CLEAN.index[[4, 9]]).mean()
    )


@pytest.mark.parametrize("label", ["Jumla", "Total"])
def test_the_totals_in_an_iterators_later_batches(label):
    parts = CLEAN[:15], CLEAN[15:30], CLEAN[30:]
    whole = with_row(CLEAN, label, CLEAN.sum())
    for batches in (
        [*parts[:2], whole[30:]],
        [*parts, whole[40:]],
        [with_row(p, label, p.sum()) for p in parts],
    ):
        for each in batches, [batch.rename_axis("name").reset_index() for batch in batches]:
            result = pca(iter(each))
            np.testing.assert_allclose(result.covariance, CLEAN.cov())
            assert {note.subjects for note in result.notes if note.code == "total-row"} == {(label,)}
        assert pca(iter(batches), include_rows=label).n_rows == sum(map(len, batches))
        np.testing.assert_allclose(merge(pca(CLEAN + 2).model, iter(batches)).mean, CLEAN.mean() + 1)


def test_a_total_at_the_end_of_a_long_batch_and_none_in_many_short_ones():
    table = marks(6000)
    assert pca(iter([with_row(table, "x", table.sum())])).n_rows == 6000
    assert pca(table[start : start + 6] for start in range(0, 900, 6)).n_rows == 900


@pytest.fixture
def short_samples(monkeypatch):
    """So that 1,000 rows are too many to hold."""
    monkeypatch.setattr(sample, "_FIRST_CELLS", 400)
    monkeypatch.setattr(sample, "_WHOLE_CELLS", 1600)


@pytest.mark.slow
@pytest.mark.usefixtures("short_samples", "small_blocks")
@pytest.mark.parametrize("at", [0, 570, 1000])
def test_a_total_and_a_code_anywhere_in_a_long_table(tmp_path, at):
    clean = marks(1000)
    clean.iloc[730:733, 2] = np.nan
    table = with_row(clean.fillna(-999), "Jumla", clean.sum(), at)
    table.to_csv(tmp_path / "t.csv")
    for data in table, dd.from_pandas(table, 2, sort=False) if at == 570 else tmp_path / "t.csv":
        np.testing.assert_allclose(pca(data).covariance, clean.dropna().cov())


def test_a_row_of_means_under_a_long_table():
    table = marks(6000)
    assert [row.position for row in taken(with_row(table, "x", table.mean().round(2))).rows] == [6000]


@pytest.mark.usefixtures("short_samples")
def test_subtotals_are_all_found_or_the_table_is_refused():
    def grouped(n):
        return pd.concat(
            [with_row(part, "x", part.sum()) for _, part in marks(n).groupby(np.arange(n) // 25)]
        )

    assert pca(grouped(300)).n_rows == 300
    with pytest.raises(InputError) as refusal:
        pca(grouped(1000))
    assert pca(grouped(1000), **refusal.value.remedies[0].changes).n_rows == 1000


@pytest.mark.parametrize("leading", ["平均,,", ",平　均,", ",,平均"])
def test_the_word_in_merged_cells_names_its_row(tmp_path, leading):
    lines = ["班,出席番号,氏名,国語,数学,英語,理科"]
    lines += [
        f"{'AB'[k // 20]},{k % 20 + 1},生徒{k}," + ",".join(map(str, row))
        for k, row in enumerate(CLEAN.values)
    ]
    lines.append(f"{leading}," + ",".join(map(str, CLEAN.mean().round(1))))
    table = read_table(save(tmp_path, "\n".join(lines)))
    for options in (
        {},
        {"labels": "出席番号"},
        {"exclude_rows": "平均"},
        {"exclude_rows": "平均", "as_is": True},
    ):
        np.testing.assert_allclose(pca(table, **options).mean, CLEAN.mean())
    assert pca(table, include_rows="平均").n_rows == 41


def test_a_row_without_a_label_is_given_by_its_line(tmp_path):
    with_row(CLEAN, "", CLEAN.sum()).to_csv(tmp_path / "t.csv", index=False)
    assert [(row.label, row.line) for row in taken(tmp_path / "t.csv", exclude_rows=25).rows] == [
        ("25", 27),
        ("40", 42),
    ]


def test_a_total_needs_no_metadata_and_is_not_merged():
    table = with_row(CLEAN, "Total", CLEAN.sum())
    about = pd.DataFrame({"club": ["a", "b"] * 20}, CLEAN.index)
    assert len(pca(table, metadata=about, supplementary="club").category_means) == 2
    np.testing.assert_allclose(merge(pca(CLEAN + 2).model, table).mean, CLEAN.mean() + 1)


@pytest.mark.parametrize(
    ("leading", "label"),
    [
        ({"Rk": range(1, 7), "Player": list("ABCDEA")}, "Player"),
        ({"Who": [f"P{k}" for k in (1, 2, 3, 4, 5, 5)], "Took": [f"0:1{k}:00" for k in range(6)]}, "Who"),
        ({"ID": range(11, 17), "Name": list("ABCDEF")}, "Name"),
        ({"ID": range(11, 17), "Name": list("ABCDEA")}, "ID"),
        ({"year": [2030, 2031] * 3, "Name": list("ABCDEF")}, "Name"),
        ({"Team": list("AABBCC")}, None),
    ],
)
def test_which_column_names_the_rows(leading, label):
    assert taken(pd.DataFrame(leading).join(marks(6).reset_index(drop=True))).source.label_name == label


@pytest.mark.parametrize(
    ("names", "leading", "left"),
    [
        ("", "7 3 12 5", ["row"]),
        ("n", "1 2 3 4", ["n"]),
        ("学籍番号", "2407 2403 2412 2405", ["学籍番号"]),
        ("ID", "7 7 5 5", ["ID"]),
        ("stand", "007 003 012 005", ["stand"]),
        ("年,組,番号", "3,1,1 3,1,2 3,2,1 3,2,2", ["年", "組", "番号"]),
        ("NO", "7 3 12 5", []),
        ("acid", "7 3 12 5", []),
        ("stand", "01 01 02 02", []),
    ],
)
def test_leading_codes_are_left_out_even_of_a_file_as_it_is(tmp_path, names, leading, left):
    rows = [
        f"{start},{a},{b},{c}" for start, (a, b, c, _) in zip(leading.split(), CLEAN.values, strict=False)
    ]
    table = read_table(save(tmp_path, "\n".join([f"{names},a,b,c", *rows])))
    assert taken(table, as_is=True).names("label", "identifier") == left
    assert taken(table).names("label", "identifier", "descriptive") == left


def test_a_frame_keeps_its_default_index_if_that_is_given_as_its_labels():
    table = CLEAN.reset_index()
    assert pca(table).scores.index.equals(CLEAN.index)
    assert pca(table, labels=table.index).scores.index.equals(table.index)


def test_a_column_that_is_prepared_by_name_is_a_variable():
    table = CLEAN.assign(Sum=CLEAN.sum(axis=1))
    for options in {"log": "Sum"}, {"column_weights": {"Sum": 2}}:
        assert pca(table, **options).variables == list(table)


def test_both_the_name_and_the_values_make_a_column_descriptive():
    rng = np.random.default_rng(0)
    years, few, whole = rng.integers(1990, 2020, 40), rng.integers(1, 4, 40), rng.poisson(3, 40) ** 3
    fine = rng.uniform(30, 45, 40)
    yes = {
        "Year Built": years,
        "年度": years,
        "visit date": years * 10_000 + 401,
        "Sex": few,
        "replicate": few,
    }
    yes |= {"lat": fine, "long": fine[::-1], "緯度": fine**0.99, "month": few * 4}
    assert taken(CLEAN.assign(**yes)).names("descriptive") == list(yes)
    no = {"years": few, "age": whole, "x": fine, "long": fine, "sales per year": fine, "class": fine}
    assert not taken(CLEAN.assign(**no, run=whole, weight=years)).notes
    assert not taken(CLEAN[["v0"]].assign(year=years)).names("descriptive")


def test_under_mixed_a_category_for_each_row_is_no_category():
    table = CLEAN.assign(
        club=["a", "b"] * 20, remark=[f"r{k}" for k in range(40)], room=np.arange(40) % 3, side="ab"
    )
    roles = taken(table, mixed=True, categorical="room", supplementary="side")
    assert (roles.source.selection.columns.categories, roles.names("text")) == ((4, 6), ["remark"])
    assert taken(table, mixed=True, include="remark").source.selection.columns.categories == (4, 5, 7)


def test_the_weights_of_an_spss_file(tmp_path):
    table = CLEAN.assign(w=np.arange(40) % 3 + 1.0)
    pyreadstat.write_sav(table, str(path := tmp_path / "t.sav"))
    stored = bytearray(path.read_bytes())
    stored[76:80] = (5).to_bytes(4, "little")  # the header's weight index, which pyreadstat does not write
    path.write_bytes(stored)
    np.testing.assert_allclose(pca(path).mean, np.average(CLEAN, axis=0, weights=table.w))
    np.testing.assert_allclose(pca(path, exclude="w").mean, CLEAN.mean())
