"""Units, detection limits, marks and words: each cell is taken for what it is, or refused with a remedy."""

import numpy as np
import pandas as pd
import pytest
from saved_tables import analysed, read, refusal, save

from eigenlens import pca, read_table
from eigenlens._read.column_units import require_units


def sizes(cells, start=0):
    return "name,size,y,z\n" + "".join(f"r{k},{c},{k * k % 5},{k % 3}\n" for k, c in enumerate(cells, start))


@pytest.mark.parametrize(
    ("cells", "unit", "values"),
    [
        (["1 kg", "2kg", "3"], "kg", [1, 2, 3]),
        (["2 kg"], "kg", [2]),
        (["$1", "2", "-3 USD"], "$", [1, 2, -3]),
        (["¥1", "2円", "￥3"], "¥", [1, 2, 3]),
        (["12%", "0", "7％", "NA"], "%", [12, 0, 7, np.nan]),
    ],
)
def test_a_column_has_one_unit_and_its_text_stays_as_typed(tmp_path, cells, unit, values):
    reader = read_table(save(tmp_path, sizes(cells)))._reader
    (batch,) = reader.batches([1], [1])
    np.testing.assert_array_equal(batch.numbers[:, 0], values)
    assert (reader.schema.conventions["units"], batch.texts[0].tolist()) == ({"size": unit}, cells)


@pytest.mark.parametrize(
    ("usual", "odd", "n"), [("$1", "¥150", 3), ("12%", "0.15", 200), ("1 kg", "900 g", 3), ("5 €", "5%", 200)]
)
def test_another_unit_is_refused_at_any_depth(tmp_path, small_blocks, usual, odd, n):
    found = refusal(read, tmp_path, sizes([usual] * n + [odd] * (n // 2) + [usual] * n))
    assert (found.key, found.values["value"], found.remedies) == (
        "files.other_unit",
        odd,
        [{"exclude": ["size"]}],
    )
    assert found.values["place"].values["line"] == n + 2


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        ("1 kg", "1000 g", True),
        ("$1", "1 €", True),
        ("12%", "0.15", True),
        ("0.15", "12%", True),
        ("1 kg", "2", False),
    ],
)
def test_files_and_new_rows_keep_to_the_unit(tmp_path, first, second, conflict):
    paths = [save(tmp_path, sizes([cell] * 3, 3 * k), f"{k}.csv") for k, cell in enumerate([first, second])]
    fitted, new = (read_table(path)._reader.schema for path in paths)
    require_units(new, [1], None)
    assert len(next(read_table(paths)._reader.batches([2, 3])).numbers) == 3
    if conflict:
        assert refusal(analysed, read_table(paths)).key == "files.units.across_files"
        assert refusal(require_units, new, [1], fitted.conventions["units"]).key == "files.units.as_fitted"
    else:
        require_units(new, [1], fitted.conventions["units"])
        assert len(analysed(read_table(paths)).values) == 6


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["<0.02", "<0.02", "< 1", "0.5"], [0.01, 0.01, 0.5, 0.5]),
        (["＜2", "4未満", "3", "≤1e-2"], [1, 2, 3, 0.005]),
        (["<2 mg/L", "3 mg/L", "<2 mg/L"], [1, 3, 1]),
    ],
)
def test_values_below_a_limit(tmp_path, cells, values):
    found = refusal(read, tmp_path, sizes(cells))
    assert (found.key, found.remedies[0]) == ("files.below_limit", {"below_limit": 0.5})
    table = read_table(save(tmp_path, sizes(cells)), below_limit=0.5)
    assert analysed(table).values[:, 0].tolist() == values
    note = table.notes[-1]
    assert (note.code, note.subjects, note.message.values["n"]) == ("below-limit", ("size",), len(cells) - 1)


def test_limits_in_a_first_row_with_decimal_commas_and_in_parquet(tmp_path):
    found = read(tmp_path, "site;Cu;Zn;Pb\nA;<0,5;<1;<2\nB;1,5;2;3\nC;2;4;5\n", below_limit=0.5)
    assert found.values[0].tolist() == [0.25, 0.5, 1]
    pd.DataFrame({"a": [1.5, 2, 7], "b": ["<1", "4", None]}).to_parquet(path := tmp_path / "t.parquet")
    np.testing.assert_array_equal(analysed(read_table(path, below_limit=0.5)).values[:, 1], [0.5, 4, np.nan])


def test_bands_are_no_limits(tmp_path):
    assert read(tmp_path, sizes(["<18", "18-25", "<18", "<18", "26-40"])).names == ["y", "z"]


@pytest.mark.parametrize("n", [5, pytest.param(200, marks=pytest.mark.slow)])
def test_one_refusal_lists_all_marks_and_its_remedy_works(tmp_path, small_blocks, n):
    content = sizes(["ND", *["4"] * n, "absent", *["5"] * n, "<2", "ill", "3"])
    found = refusal(read, tmp_path, content)
    assert (found.values["value"], found.values["hint"].values["values"]) == ("ND", ["absent", "ill", "<2"])
    assert found.remedies == [
        {"below_limit": 0.5, "na_values": ["ND", "absent", "ill"]},
        {"exclude": ["size"]},
    ]
    assert np.isnan(read(tmp_path, content, **found.remedies[0]).values).sum() == 3


def test_a_first_row_of_marks_is_no_header(tmp_path):
    content = "site,a,b,c\nA,ND,lost,ND\nB,1,2,ND\nC,4,1,2\nD,3,3,1\n"
    assert refusal(read, tmp_path, content).values["place"].values["line"] == 2


@pytest.mark.parametrize(("separator", "ages", "n"), [(",", False, 6), (";", False, 100), ("\t", True, 6)])
def test_a_survey_in_words_is_a_table(tmp_path, small_blocks, separator, ages, n):
    words = np.random.default_rng(0).choice(["Agree", "Neither agree nor disagree", "Top 10"], (n, 4))
    survey = pd.DataFrame(words, columns=["Q1", "Q2", "Q3", "Q4"])
    if ages:
        survey["age"] = [*range(20, 18 + n), np.nan, np.nan]
    content = "Our survey\n\n" + survey.to_csv(index=False, sep=separator) + "\nSource: our class\n"
    frame = read_table(save(tmp_path, content)).to_pandas()
    assert (list(frame), frame.iloc[:, :4].to_numpy().tolist()) == (list(survey), words.tolist())


def test_a_repeated_header_is_called_one(tmp_path):
    found = refusal(pca, save(tmp_path, sizes("123") + sizes("456")))
    assert found.values["hint"].key == "files.repeated_header"
