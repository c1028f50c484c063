"""Cells that are copied beside the scores stay as they were typed."""

import pandas as pd
import polars as pl
import pytest
from command_line import refusal_code, succeed

CODES = {
    "zip": ["04274", "10115", "80331", "01067"],
    "release": ["1.10", "1.1", "2", "2.5"],
    "share": ["12%", "15%", "-3%", "40%"],
}
KEYS = [1234567890123456789 + i for i in range(4)]


@pytest.fixture(autouse=True)
def table(folder):
    numbers = {
        "a": [1, 4, 2, 8],
        "b": [3, 1, 4, 1],
        "visits": ["3", "", "12", "0"],
        "mass": [1.5, 2, -3, 1e-9],
    }
    pd.DataFrame({**numbers, **CODES, "key": KEYS}).to_csv("t.csv", index=False)


def write(option, path):
    succeed("analyze", "t.csv", "--json", "--columns", "a,b", "--keep", "visits..key", option, path)


def test_in_a_csv_file():
    write("--scores", "s.csv")
    written, typed = (pd.read_csv(name, dtype=str).loc[:, "visits":"key"] for name in ("s.csv", "t.csv"))
    pd.testing.assert_frame_equal(written, typed)


def test_parquet_stores_numbers_only_where_nothing_is_lost():
    write("--scores", "s.parquet")
    written = pl.read_parquet("s.parquet")
    expected = {**CODES, "key": KEYS, "visits": [3, None, 12, 0], "mass": [1.5, 2, -3, 1e-9]}
    assert written.select(*expected).to_dict(as_series=False) == expected


def test_a_workbook_holds_long_keys_as_text():
    write("--tables", "t.xlsx")
    written = pd.read_excel("t.xlsx", "Scores", dtype=object)
    expected = {**CODES, "key": list(map(str, KEYS)), "mass": [1.5, 2, -3, 1e-9]}
    assert written[list(expected)].to_dict("list") == expected


def test_a_text_that_no_sheet_can_hold_is_refused_and_not_cut():
    pd.DataFrame({"a": [1, 4, 2], "b": [3, 1, 4], "essay": ["x" * 40_000, "y", "y"]}).to_csv(
        "t.csv", index=False
    )
    assert refusal_code("analyze", "t.csv", "--keep", "essay", "--scores", "s.xlsx") == "write.cell_too_long"
