"""Tables as surveys, loggers and laboratories export them. The owner's meaning is written out here."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from taken_tables import marks

from eigenlens import InputError, pca

MEASURED = marks(60).reset_index(drop=True)
DAYS = pd.date_range("2023-11-20", periods=60, freq="9D")


@pytest.mark.parametrize(
    "others",
    [
        {"YEAR": DAYS.year, "MO": DAYS.month, "DY": DAYS.day},
        {"Año": DAYS.year, "Mes": DAYS.month, "Día": DAYS.day},
        {"Day": (DAYS - pd.Timestamp("1899-12-30")).days},
        {"idno": np.random.default_rng(0).permutation(9000)[:60], "gndr": [1, 2] * 30},
        {"Kennziffer": 204_000 + np.arange(60) ** 2 * 7 % 9973, "Gemeinde": list(marks(60).index)},
        {"学号": 2_023_000 + np.arange(60) ** 2, "班级": [1, 2] * 30},
        {"ResponseId": list(marks(60).index), "Status": 0, "Progress": 100, "Finished": [1, 1, 0] * 20},
    ],
)
def test_what_stands_beside_the_measurements_is_not_fitted(others):
    assert pca(pd.DataFrame(others).join(MEASURED)).variables == list(MEASURED)


def test_measurements_with_such_names_are_fitted():
    rng = np.random.default_rng(0)
    table = MEASURED.assign(
        Mo=rng.integers(1, 13, 60), species=rng.poisson(12, 60), progress=MEASURED["v0"] % 7
    )
    assert pca(table).variables == list(table)


def test_names_in_the_last_column_are_preferred_to_a_rank():
    names, ranked = list(marks(60).index), pd.DataFrame({"Rank": range(1, 61)}).join(MEASURED)
    assert list(pca(ranked.assign(name=names)).scores.index) == names
    assert list(pca(ranked.assign(comment=names)).scores.index) == list(range(1, 61))


def test_the_order_of_an_unknown_scale_is_found_although_half_the_items_are_reversed():
    rng, scale = np.random.default_rng(0), ["nie", "selten", "manchmal", "oft", "immer"]
    levels = 2 + rng.normal(0, 1, (200, 1)) * [1, -1, 1, -1, 1, -1] + rng.normal(0, 0.7, (200, 6))
    with pytest.raises(InputError) as caught:
        pca(pd.DataFrame(np.array(scale)[levels.round().clip(0, 4).astype(int)]).add_prefix("F"))
    assert caught.value.remedies[0].changes["answers"] in (scale, scale[::-1])


def test_a_counter_beside_answers_in_any_language_is_not_analysed_alone(tmp_path):
    words = np.array(["nie", "selten", "oft"])[MEASURED.to_numpy().astype(int) % 3]
    pd.DataFrame(words, range(1, 61)).add_prefix("F").to_csv(tmp_path / "t.csv", index_label="ID")
    with refused("roles.unusual_answers"):
        pca(tmp_path / "t.csv")


def test_an_index_finds_its_column_of_metadata_in_any_letter_case():
    table = marks().rename_axis("id")
    about = pd.DataFrame({"size": table["v0"].to_numpy(), "ID": table.index})[::-1]
    result = pca(table, metadata=about, weights="size")
    np.testing.assert_allclose(result.mean, np.average(table, axis=0, weights=table["v0"]))


def test_units_under_the_names_have_to_agree_across_files(tmp_path):
    for name, unit in {"a": "kg", "b": "(kg)", "c": "g"}.items():
        (tmp_path / f"{name}.csv").write_text(f"mass,span\n{unit},cm\n1,5\n3,4\n2,9\n")
    assert pca([tmp_path / "a.csv", tmp_path / "b.csv"]).mean.tolist() == [2, 6]
    with refused("files.units.across_files", column="mass"):
        pca([tmp_path / "a.csv", tmp_path / "c.csv"])


@pytest.mark.parametrize("cells", [("3万円", "4万円", "5万円", "9000円"), ("3", "4", "5", "9.5 p")])
def test_a_number_in_another_form_is_neither_averaged_nor_offered_as_a_gap(tmp_path, cells):
    rows = "".join(f"{k},{k * k},{cell}\n" for k, cell in enumerate(cells))
    (tmp_path / "t.csv").write_text("x,y,z\n" + rows, encoding="utf-8")
    with pytest.raises(InputError) as caught:
        pca(tmp_path / "t.csv")
    assert [each.changes for each in caught.value.remedies] == [{"exclude": ["z"]}]


def test_ordered_categories_keep_their_order_in_parquet_and_arrow(tmp_path):
    pa = pytest.importorskip("pyarrow")
    levels = pd.Categorical.from_codes([2, 0, 3] * 20, ["low", "unused", "mid", "high"], ordered=True)
    table = MEASURED.assign(level=levels)
    table.to_parquet(tmp_path / "t.parquet")
    for data in tmp_path / "t.parquet", pa.table(table):
        assert pca(data, columns=["v0", "level"]).mean["level"] == pytest.approx(levels.codes.mean() + 1)


@pytest.mark.parametrize("corner", ["Indicator", "Element", "測定項目"])
def test_variables_that_are_listed_down_the_side(corner):
    table = marks(8, 5).set_axis([f"S{k}" for k in range(5)], axis=1).rename_axis(corner)
    with refused("roles.turn_frame"):
        pca(table)


def test_elements_with_their_properties_are_cases():
    table = marks(8, 3).set_axis(["mass", "radius", "density"], axis=1).rename_axis("Element")
    assert pca(table).variables == list(table)


def test_a_scale_with_words_only_at_its_ends_is_offered_as_answers(tmp_path):
    steps = MEASURED.astype(int) % 5 + 1
    steps.replace({1: "1 - Never", 5: "5 - Always"}).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError) as caught:
        pca(tmp_path / "t.csv")
    np.testing.assert_allclose(pca(tmp_path / "t.csv", **caught.value.remedies[0].changes).mean, steps.mean())


def test_digits_that_are_grouped_in_lakhs(tmp_path):
    (tmp_path / "t.csv").write_text('a,b\n"12,34,567",1\n"1,00,00,000",5\n"2,500",2\n')
    assert pca(tmp_path / "t.csv").mean["a"] == pytest.approx((1_234_567 + 10_000_000 + 2500) / 3)


def test_one_of_the_rows_that_share_a_label_is_named_by_its_number():
    table = marks(6).set_axis(["a", "b", "c", "b", "c#1", "d"])
    np.testing.assert_allclose(pca(table, exclude_rows=["b#2", "c#1"]).mean, table.iloc[[0, 1, 2, 5]].mean())
    with refused("fit.no_such_row"):
        pca(table, exclude_rows="b#3")
