"""Totals are put into clean tables with pandas' own sums and means, and have to be found again."""

import numpy as np
import pandas as pd
import pytest
from taken_tables import left_out, marks, taken, with_row

CLEAN = {
    "marks": lambda rng, shape: rng.normal(70, 15, shape).clip(0, 100).round(),
    "alike marks": lambda rng, shape: (rng.normal(60, 9, (shape[0], 1)) + rng.normal(0, 2, shape)).round(),
    "ranks": lambda rng, shape: rng.random(shape).argsort(axis=0) + 1,
    "five-point items": lambda rng, shape: rng.integers(1, 6, shape),
    "items around zero": lambda rng, shape: rng.integers(-2, 3, shape),
    "yes or no": lambda rng, shape: rng.integers(0, 2, shape) * 100,
    "rare counts": lambda rng, shape: rng.poisson(0.1, shape),
    "zero-inflated": lambda rng, shape: rng.poisson(200, shape) * (rng.random(shape) < 0.5),
    "skewed counts": lambda rng, shape: rng.lognormal(1, 1.5, shape).round(),
    "centred": lambda rng, shape: rng.normal(0, 30, shape).round(),
    "towns": lambda rng, shape: (rng.lognormal(3, 1, (shape[0], 1)) * rng.normal(1, 0.02, shape)).round(1),
    "spectra": lambda rng, shape: (
        rng.normal(2, 0.3, (shape[0], 1)) + rng.normal(0, 0.003, shape).cumsum(1)
    ).round(2),
}


@pytest.mark.parametrize("kind", CLEAN)
def test_clean_tables_are_left_alone(kind):
    rng = np.random.default_rng(0)
    for shape in [(6, 4), (10, 3), (20, 5), (47, 12)] * 4 + [(500, 8), (12, 120)]:
        roles = taken(pd.DataFrame(CLEAN[kind](rng, shape)).add_prefix("v"))
        assert [note.message for note in roles.notes] == [], shape


@pytest.mark.parametrize("at", [0, 11, 30])
@pytest.mark.parametrize("label", ["Jumla", "合　計", "Total"])
def test_the_sum_of_the_other_rows_whatever_its_name(at, label):
    for table in marks(), marks() - 70:
        assert left_out(with_row(table, label, table.sum(), at)) == [label]


def test_a_total_of_two_columns_and_one_that_is_written_twice():
    table = marks(12)
    assert left_out(with_row(marks(12, 2), "x", marks(12, 2).sum())) == ["x"]
    assert left_out(with_row(with_row(table, "x", table.sum(), 0), "y", table.sum())) == ["x", "y"]


def test_a_sum_beside_rates_and_gaps():
    table = marks(8, 5)
    table.iloc[2, 1] = np.nan
    assert left_out(with_row(table, "x", [*table.sum()[:3], np.nan, table.v4.mean()], 0)) == ["x"]


def test_a_sum_of_numbers_that_were_rounded_afterwards():
    table = pd.DataFrame(np.random.default_rng(0).lognormal(4, 1, (47, 5)), marks(47).index).add_prefix("v")
    assert left_out(with_row(table, "Land", table.sum()).round()) == ["Land"]
    assert left_out(with_row(table.round(1), "Land", table.sum().round(-1))) == ["Land"]


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("sizes", [(4, 4, 4), (2, 7, 3, 5), (5, 1, 4, 6)])
@pytest.mark.parametrize(("less", "divisor"), [(0, 1), (0, 10), (60, 1)])
def test_subtotals_and_the_total_over_them(first, sizes, less, divisor):
    table = ((marks(sum(sizes), 5) - less) / divisor).round()
    groups = [table[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    parts = [with_row(group, f"g{k}", group.sum(), 0 if first else None) for k, group in enumerate(groups)]
    found = left_out(with_row(pd.concat(parts), "land", table.sum(), 0 if first else None))
    assert sorted(found) == [*(f"g{k}" for k in range(len(sizes))), "land"]


def test_a_total_of_both_sexes_in_each_town():
    table = (
        marks(24).reset_index(drop=True).assign(town=np.repeat(list("ABCDEFGHIJKL"), 2), sex=["m", "f"] * 12)
    )
    both = table.groupby("town", as_index=False).sum(numeric_only=True).assign(sex="Total")
    table = pd.concat([table, both]).sort_values("town", kind="stable", ignore_index=True)
    roles = taken(table[["town", "sex", "v0", "v1", "v2"]])
    assert [row.position for row in roles.rows] == list(range(2, 36, 3))


@pytest.mark.parametrize("decimals", [1, 2, 15])
@pytest.mark.parametrize("at", [0, None])
def test_a_row_of_means_whatever_its_name(decimals, at):
    table = marks()
    table.iloc[3, 1] = np.nan
    assert left_out(with_row(table, "Keskiarvo", table.mean().round(decimals), at)) == ["Keskiarvo"]


def test_a_block_of_statistics():
    table = marks()
    described = table.describe().round(1)
    assert left_out(pd.concat([table, described])) == list(described.index)
    finnish = described.loc[["mean", "std"]].set_axis(["Keskiarvo", "Hajonta"])
    assert left_out(pd.concat([table, finnish])) == ["Keskiarvo", "Hajonta"]


@pytest.mark.parametrize("label", ["満点", "配点", "Full marks", "Points Possible", "Max"])
def test_full_marks(label):
    assert left_out(with_row(marks(), label, [100] * 4, 0)) == [label]
    assert left_out(with_row(marks(), label, [61, 70, 52, 66], 0)) == []


def test_the_mean_of_each_class():
    classes = [with_row(part, "平均", part.mean().round(1)) for part in (marks(6), marks(7, seed=1) + 15)]
    assert [row.position for row in taken(pd.concat(classes)).rows] == [6, 14]


def test_a_word_needs_numbers_that_agree():
    table = marks()
    weighted = np.average(table, axis=0, weights=np.arange(30) + 1).round(1)
    assert left_out(with_row(table, "全国", weighted, 0)) == ["全国"]
    assert left_out(with_row(table, "Total", table.sum() * 1.4)) == ["Total"]
    for label in "Total", "Average", "全国", "Max", "SD", "Total Recall":
        assert left_out(with_row(table, label, [45, 77, 70, 49])) == [], label


def test_a_firm_called_total_stays_even_if_it_is_the_last_or_the_largest():
    rng, n_left_out = np.random.default_rng(0), 0
    for _ in range(100):
        values = (rng.lognormal(5, 0.8, (8, 1)) * rng.lognormal(0, 0.4, (8, 4))).round()
        n_left_out += len(left_out(pd.DataFrame(values, [*"ABCDEFG", "Total"]).add_prefix("v")))
    assert n_left_out <= 1


def test_a_category_that_is_written_like_a_summary():
    for words in ["Good", "Average", "Poor"], ["ALL", "AML", "CML"], ["N", "SE", "SD"]:
        table = (marks(300) / 15).round().reset_index(drop=True)
        assert left_out(pd.concat([pd.Series(words * 100, name="kind"), table], axis=1)) == []


def test_the_centre_point_of_an_experiment_is_no_mean():
    corners = [[a, b, c] for a in (100, 200) for b in (20, 80) for c in (300, 500)]
    assert left_out(pd.DataFrame([*corners, [150, 50, 400]], columns=list("abc"))) == []


def totals(table, **options):
    return taken(table, **options).names("total")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("Jumla", lambda table: table.sum(axis=1)),
        ("Keskiarvo", lambda table: table.mean(axis=1).round(1)),
        ("Keskiarvo", lambda table: table.mean(axis=1).round()),
        ("Average", lambda table: table[["v2", "v3"]].mean(axis=1).round(1)),
        ("合計", lambda table: table.v0 + table.v2),
    ],
)
def test_a_column_that_sums_up_others(name, make):
    table = marks()
    table.iloc[3, 2] = np.nan
    for each in table, table - 60:
        assert totals(each.assign(**{name: make(each)})) == [name]
        assert totals(pd.concat([make(each).rename(name), each], axis=1)) == [name]
        assert totals(each.assign(**{name: make(each).to_numpy()[::-1]})) == []


def test_the_sum_of_two_columns_is_a_measure_of_its_own():
    table = marks()
    assert totals(table.assign(both=table.v2 + table.v3)) == []


def test_a_sum_of_two_among_subtotals_is_one_too():
    a, b = marks(p=2), marks(p=3, seed=1).add_prefix("b")
    table = a.assign(first=a.sum(axis=1)).join(b).assign(second=b.sum(axis=1))
    assert totals(table) == ["second"]
    assert totals(table.assign(both=table["first"] + table["second"])) == ["first", "second", "both"]


def test_the_margins_of_a_small_cross_table():
    table = pd.crosstab(*np.random.default_rng(0).integers(0, [[6], [4]], (2, 300)), margins=True)
    assert (totals(table), left_out(table)) == (["All"], ["All"])


def test_a_mark_sheet_with_its_total_mean_and_rank_and_a_row_of_means():
    table = marks()
    total = table.sum(axis=1)
    sheet = table.assign(
        合計=total, 平均=(total / 4).round(1), 順位=total.rank(ascending=False, method="min")
    )
    roles = taken(with_row(sheet, "平均", [*sheet.mean().round(1)[:-1], np.nan]))
    assert (roles.names("total"), [row.label for row in roles.rows]) == (["合計", "平均", "順位"], ["平均"])
    assert totals(table.assign(rank=table.v0.sample(frac=1, random_state=0).rank().to_numpy())) == []


@pytest.mark.parametrize("p", [12, 600])
def test_nested_totals_of_rounded_columns(p):
    table = pd.DataFrame(np.random.default_rng(0).lognormal(5, 1, (20, p))).add_prefix("v")
    groups = [table.iloc[:, k : k + p // 3] for k in range(0, p, p // 3)]
    columns = [part for k, group in enumerate(groups) for part in (group.sum(axis=1).rename(f"g{k}"), group)]
    assert totals(pd.concat([table.sum(axis=1).rename("food"), *columns], axis=1).round()) == [
        "food",
        "g0",
        "g1",
        "g2",
    ]


def test_the_hundred_beside_percentages():
    shares = marks().div(marks().sum(axis=1), axis=0).mul(100).round(1)
    assert totals(shares.assign(Total=100)) == ["Total"]


def test_one_choice_changes_no_other_role():
    table = marks().assign(Jumla=marks().sum(axis=1))
    table = with_row(table, "kaikki", table.sum())
    roles = taken(table, exclude="v1", exclude_rows="p3")
    assert (roles.names("total"), [row.label for row in roles.rows]) == (["Jumla"], ["p3", "kaikki"])
    assert (totals(table, include="Jumla"), left_out(table, include="Jumla")) == ([], ["kaikki"])
    assert (totals(table, include_rows="kaikki"), left_out(table, include_rows="kaikki")) == (["Jumla"], [])


def test_marks_that_are_computed_from_the_others():
    table = marks()
    total = table.sum(axis=1)
    for name, cells in {
        "Weighted total": (table @ [0.1, 0.2, 0.3, 0.4]).round(1),
        "Percent": (total / 4.5).round(1),
        "偏差値": (50 + 10 * (total - total.mean()) / total.std()).round(1),
    }.items():
        assert taken(table.assign(**{name: cells})).columns[4].reason == "derived"
    roles = taken(table.assign(Jumla=total, Asilimia=(total / 4.5).round(1)))
    assert [roles.columns[k].reason for k in (4, 5)] == ["sum_of_columns", "derived"]


def test_a_percentage_that_only_goes_with_the_others_is_fitted():
    table = marks()
    noise = np.random.default_rng(1).normal(0, 1, len(table))
    for cells in (table.sum(axis=1) / 4.5 + noise).round(1), table["v0"] * 2, table["v0"] - table["v1"]:
        assert taken(table.assign(Percent=cells)).columns == {}


def test_the_statistics_and_limits_of_a_laboratory():
    table = (marks(20) / 10).rename_axis("Probe")
    mean, std = table.mean(), table.std()
    below = pd.DataFrame({"Mittelwert": mean, "Stabw": std, "CV %": 100 * std / mean, "n": table.count()}).T
    sheet = with_row(pd.concat([table, below.round(2)]), "LOD", [0.5, 0.2, 0.5, 1], 0).rename_axis("Probe")
    assert left_out(sheet) == ["LOD", *below.index]
