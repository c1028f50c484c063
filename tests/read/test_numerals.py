"""Numbers as people write them. Python's own ``float`` is the reference for the plain ones."""

import numpy as np
import polars as pl
import pytest
from saved_tables import read, refusal, refused, values_in

from eigenlens._read.text.number_parsing import Style


def parsed(cell, decimal=".", na_values=()):
    values, refused = Style(decimal, na_values).parse(pl.Series([cell]))
    return "refused" if refused[0] else "gap" if np.isnan(values[0]) else values[0]


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "1,234,567.5": 1234567.5,
        "1 234.5": 1234.5,
        "1\u202f234": 1234,
        "1'234": 1234,
        "１，２３４．５": 1234.5,
        "▲3.5": -3.5,
        "△ 3": -3,
        "−1e−3": -0.001,
        "3.5-": -3.5,
        "12.5%": 12.5,
        "-$1,200": -1200,
        "$-5": -5,
        "\\1,200": 1200,
        "5 €": 5,
        "300円": 300,
        "'42": 42,
        "+.5": 0.5,
        "-∞": -np.inf,
    }.items(),
)
def test_written_numbers(cell, value):
    assert parsed(cell) == value
    assert parsed(cell.translate(str.maketrans(",.，．", ".,．，")), ",") == value


@pytest.mark.parametrize(
    "cell",
    [
        "10²",
        "½",
        "1,23",
        "12,34.5",
        "0,250",
        "1.2.3",
        "1 2",
        "1-2",
        "--1",
        "+-1",
        "1$2",
        "<5",
        "0x1F",
        "1_0",
        "(3)",
        "$",
    ],
)
def test_what_is_no_number_is_refused(cell):
    assert parsed(cell) == "refused"


@pytest.mark.parametrize(
    "cell", ["", "NA", "N/A", "nan", "NULL", "－", "***", "…", "X", "ｘ", "#DIV/0!", "."]
)
@pytest.mark.parametrize("decimal", [".", ",", None])
def test_marks_for_a_gap(cell, decimal):
    assert parsed(cell, decimal) == "gap"


def test_further_marks_are_compared_as_numbers_where_they_are():
    assert [parsed(cell, ".", ("-999", "欠席")) for cell in ("-999.0", "▲999", "欠席", "999")] == [
        *["gap"] * 3,
        999,
    ]
    assert parsed("-9,90", ",", ("-9.9",)) == parsed("-9,90", ",", ("-9,9",)) == "gap"


def test_every_digit_is_kept():
    rng = np.random.default_rng(0)
    values = rng.normal(size=5000) * 10.0 ** rng.integers(-300, 300, 5000)
    for decimal in ".,":
        cells = pl.Series([repr(value).replace(".", decimal) for value in values.tolist()])
        np.testing.assert_array_equal(Style(decimal).parse(cells)[0], values)


def test_random_text_is_read_as_python_reads_it_or_has_no_plain_reading():
    rng = np.random.default_rng(0)
    cells = [
        "".join(rng.choice(list("0123456789..--+eE, %$'１▲"), rng.integers(1, 7))).strip()
        for _ in range(2000)
    ]
    values, refused = Style().parse(pl.Series(cells))
    assert np.isnan(values[refused]).all()
    for cell, value in zip(cells, values, strict=True):
        try:
            expected = float(cell)
        except ValueError:
            continue
        assert value == expected, cell


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("a;b\n1,250;2,5\n3,125;1\n", 1.25),
        ("a;b\n1,250;2.5\n3,125;1\n", 1250),
        ("a;b\n1.250;2,5\n3.125;1\n", 1250),
        ("a;b\n1.250;0.500\n3.125;1.000\n", 1.25),
        ("a;b\n1.250;2.500.000\n3.125;1\n", 1250),
        ('a,b\n"1,250",2\n"3,125",1\n', 1250),
        ('a,b\n"1,250","2,5"\n"3,125",1\n', 1.25),
        ("a\tb\n1.250\t2.500\n3.125\t1.000\n", 1.25),
        ("人口\t面積\n1,250\t2\n3,125\t1\n", 1250),
    ],
)
def test_the_other_numbers_show_the_decimal_mark(tmp_path, content, first):
    assert read(tmp_path, content).values[0, 0] == first


@pytest.mark.parametrize(
    "content",
    [
        "a;b\n1,250;2\n3,125;1\n",
        "a;b\n1.250;2\n3.125;1\n",
        "a\tb\n1,250\t2\n980\t1\n",
        "a\tb\n1.250\t2\n980\t1\n",
    ],
)
def test_numbers_that_read_either_way_need_the_option(tmp_path, content):
    found = refusal(read, tmp_path, content)
    assert (found.key, values_in(found)["line"], found.values["column"]) == ("files.either_way", 2, "a")
    assert {read(tmp_path, content, **offer).values[0, 0] for offer in found.remedies[:2]} == {1.25, 1250}


def test_one_typo_does_not_change_the_decimal_mark(tmp_path):
    with refused("other_decimal", line=7, column="a", value="1,25"):
        read(tmp_path, "a,b\n" + '"1,250",2\n' * 5 + '"1,25",1\n')


def test_a_column_of_numbers_in_brackets_is_not_taken_for_text(tmp_path):
    with refused("in_brackets", value="(2)"):
        read(tmp_path, "a,b\n4,(2)\n3,(1.5)\n7,4\n")
