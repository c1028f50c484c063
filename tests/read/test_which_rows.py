"""Stacked tables, lines of gaps and late ambiguity, in small files and in streamed ones."""

import numpy as np
import openpyxl
import pytest
from saved_tables import analysed, facts, read, refusal, refused, save

from eigenlens import read_table
from eigenlens._read.text import decoding

VALUES = np.random.default_rng(2).integers(10, 99, (900, 4)) + 0.5


def table(values, names="north,south,east,west", labels=True):
    head = ["site"] * labels + names.split(",")[: values.shape[1]]
    rows = ([f"r{k}"] * labels + list(map(str, row)) for k, row in enumerate(values))
    return "".join(",".join(cells) + "\n" for cells in [head, *rows])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("between", "names", "n"),
    [
        ("\nWinter\n", "north,south,east,west", 5),
        ("Winter\n", "2040,2041,2042,2043", 5),
        ("\n", "north,south,east,west", 200),
        ("\n", "1400,1410,1420,1430", 5),
        (",,,\nWinter,,,\n", "1400,1410,1420,1430", 200),
        ("Source: own count\n\nTable 2\n\n", "2040,2041,2042,2043", 200),
    ],
)
def test_stacked_tables_are_refused_and_each_can_be_read(tmp_path, small_blocks, between, n, names):
    upper, lower = VALUES[:n, :3], VALUES[n : 2 * n, :3]
    content = "Summer\n" + table(upper, names) + between + table(lower, names)
    line = n + 3 + between.count("\n")
    assert refusal(read, tmp_path, content).remedies == [{"header": 2}, {"header": line}]
    np.testing.assert_array_equal(read(tmp_path, content, header=2).values, upper)
    np.testing.assert_array_equal(read(tmp_path, content, header=line).values, lower)


@pytest.mark.slow
@pytest.mark.parametrize("widths", [(2, 4), (4, 2)])
def test_stacked_tables_of_different_widths(tmp_path, widths):
    upper, lower = VALUES[:4, : widths[0]], VALUES[4:20, : widths[1]]
    content = table(upper) + "\nMore\n" + table(lower, "a,b,c,d")
    with refused("stacked", first=1, line=8):
        read(tmp_path, content)
    np.testing.assert_array_equal(read(tmp_path, content, header=1).values, upper)
    assert facts(read_table(save(tmp_path, content), header=1))["next_table"] == {"line": 8}
    book = openpyxl.Workbook()
    for line in content.splitlines():
        book.active.append([float(cell) if cell[-2:] == ".5" else cell for cell in line.split(",")])
    book.save(tmp_path / "t.xlsx")
    with refused("stacked", first=1, line=8):
        read_table(tmp_path / "t.xlsx")
    np.testing.assert_array_equal(analysed(read_table(tmp_path / "t.xlsx", header=1)).values, upper)


@pytest.mark.slow
def test_the_second_table_is_found_wherever_a_block_ends(tmp_path, small_blocks):
    for n in range(300, 375, 7):
        content = table(VALUES[:n, :3]) + "\nWinter\n\n" + table(VALUES[n : n + 100, :3])
        assert len(read(tmp_path, content, header=1).values) == n


def test_a_title_without_names_under_it_is_called_one(tmp_path):
    with refused("title_inside", line=6, value="Winter"):
        read(tmp_path, table(VALUES[:9]).replace("r4,", "Winter\nr4,"))


def test_an_instruments_settings_and_a_subheading_are_no_tables(tmp_path):
    settings = "channel,gain,offset\nA,2,0.1\nB,4,0.3\n\n"
    np.testing.assert_array_equal(read(tmp_path, settings + table(VALUES[:200])).values, VALUES[:200])
    assert len(read(tmp_path, table(VALUES[:9]).replace("r5,", "\nCoast,,,,\nr5,"), header=1).values) == 10


@pytest.mark.slow
@pytest.mark.parametrize("n", [12, 300])
@pytest.mark.parametrize("labels", [False, True])
def test_a_line_of_bare_separators_is_a_row_only_among_unlabelled_rows(tmp_path, small_blocks, n, labels):
    gaps = np.arange(n) % 7 > 4
    gaps[-1] = False
    head, *rows = table(VALUES[:n], labels=labels).splitlines()
    empty = "," * (3 + labels)
    content = "\n".join([head, empty, *np.where(gaps, empty, rows), *[empty] * n, "Source: own count"])
    expected = VALUES[:n][~gaps] if labels else np.where(gaps[:, None], np.nan, VALUES[:n])
    np.testing.assert_array_equal(read(tmp_path, content).values, expected)


@pytest.mark.slow
@pytest.mark.parametrize(("separator", "mark", "order"), [("\t", ".", 1), ("\t", ",", 1), (",", ".", -1)])
def test_a_number_that_reads_either_way_does_so_past_the_sample(
    tmp_path, small_blocks, order, separator, mark
):
    prices = np.arange(1400, 2600)[::order] // 2
    content = "price,n\n".replace(",", separator) + "".join(
        f"{price:,}".replace(",", mark) + f"{separator}{price % 7}\n" for price in prices
    )
    with refused("either_way", column="price"):
        read(tmp_path, content, header=1)
    found = read(tmp_path, content, decimal=",."[mark == ","], header=1)
    assert found.values[:, 0].tolist() == prices.tolist()


def test_late_fractions_that_show_their_mark_are_read(tmp_path, small_blocks):
    rows = [f"{k % 50 + 10}\t{k % 7}\n" for k in range(2000)] + ["0.125\t1\n1.250\t2\n"] * 300
    assert read(tmp_path, "a\tb\n" + "".join(rows)).values[-1].tolist() == [1.25, 2]


@pytest.mark.slow
def test_a_large_japanese_file_with_carriage_returns(tmp_path):
    content = "地点,気温,湿度\r" + "".join(f"観測所{k},{k % 31},{k % 17}\r" for k in range(55_000))
    found = read(tmp_path, content.encode("cp932"))
    assert (found.names, found.labels[-1]) == (["気温", "湿度"], "観測所54999")


@pytest.mark.parametrize("end", ["", "\n1,2\n"])
@pytest.mark.parametrize("separator", ", ")
def test_the_limit_on_columns(tmp_path, small_blocks, monkeypatch, separator, end):
    monkeypatch.setattr(decoding, "MOST_COLUMNS", 3000)
    with refused("too_wide", line=1, most=3000):
        read(tmp_path, f"1{separator}" * 4000 + end)
