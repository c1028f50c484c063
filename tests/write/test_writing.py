"""Output files, read back by pandas, pyarrow and openpyxl."""

import csv
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from refusals import refused

from eigenlens import InputError
from eigenlens._write import sheets
from eigenlens._write.guard import TABLE, checked_output
from eigenlens._write.tables import write_rows, write_workbook

SUFFIXES = [".csv", ".xlsx", ".parquet"]
RISKY = ["=1+1", "+A1", "-2+3", "@cmd", "\t=1", " =1", "＝1", "{=A1}"]


def chunks():
    yield {
        "row": np.array([None, None]),
        "n": np.array([1, 2]),
        "x": np.array([1 / 3, np.nan]),
        "far": np.array([True, False]),
    }
    yield {
        "row": np.array(["007", "東京"], object),
        "n": np.array([3, 4]),
        "x": np.array([-1e-300, 0.1 + 0.2]),
        "far": np.array([False, True]),
    }


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_rows_read_back(tmp_path, suffix):
    path = tmp_path / f"out[1]{suffix}"
    write_rows(path, chunks(), ())
    frame = {
        ".csv": lambda: pd.read_csv(
            path, dtype={"row": str}, converters={"x": lambda cell: float(cell or "nan")}
        ),
        ".xlsx": lambda: pd.read_excel(path, dtype={"row": str}, engine="openpyxl"),
        ".parquet": lambda: pd.read_parquet(path),
    }[suffix]()
    assert frame["row"].fillna("").tolist() == ["", "", "007", "東京"]
    assert (frame["n"].tolist(), frame["far"].tolist()) == ([1, 2, 3, 4], [True, False, False, True])
    # XlsxWriter writes 16 digits, one more than Excel keeps.
    np.testing.assert_allclose(
        frame["x"], [1 / 3, np.nan, -1e-300, 0.1 + 0.2], rtol=1e-15 * (suffix == ".xlsx")
    )
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("error", [InputError, KeyboardInterrupt])
def test_a_failure_half_way_leaves_the_old_file(tmp_path, suffix, error):
    def failing():
        yield from chunks()
        raise error("stopped")

    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    with pytest.raises(error, match=r"^stopped$"):
        write_rows(path, failing(), ())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_csv_has_the_mark_and_no_formula(tmp_path):
    write_rows(
        tmp_path / "out.csv", [{"=name": np.array([*RISKY, "-5", "a-b"], object), "x": -np.ones(10)}], ()
    )
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream))
    assert [row[0] for row in rows] == [
        "\ufeff'=name",
        *(f"'{text}" for text in RISKY[:-1]),
        "{=A1}",
        "-5",
        "a-b",
    ]
    assert rows[1][1] == "-1.0"


def test_standard_output_has_no_mark_and_cannot_steer_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_rows(None, [{"n\x07": np.array(["\x1b[2J"], object), "x": np.array([0.5])}] * 2, ())
    assert capsys.readouterr().out == "n\\x07,x\n" + "\\x1b[2J,0.5\n" * 2


def test_a_workbook_has_a_formatted_sheet_per_table_and_text_stays_text(tmp_path):
    texts = [*RISKY, "https://example.com", "007"]
    index = pd.MultiIndex.from_arrays([["kind"] * 10, texts], names=["column", None])
    tables = {"a/b": pd.DataFrame({"=PC1": np.linspace(-1, 1, 10)}, index), "A b": chunks()}
    write_workbook(tmp_path / "out.xlsx", tables, ())
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet = book.active
    assert book.sheetnames == ["a b", "A b 2"]
    assert [cell.value for cell in sheet["B"][1:]] == texts
    assert not [cell for row in sheet.rows for cell in row if cell.data_type == "f" or cell.hyperlink]
    assert (sheet["C1"].value, sheet["C1"].font.b, sheet.freeze_panes) == ("=PC1", True, "B2")
    assert (sheet["C2"].value, sheet["C2"].number_format) == (-1, "0.0000")


def test_a_table_that_does_not_fit_a_sheet_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_MOST_ROWS", 4)
    with refused("write.sheet_full", sheet="out"):
        write_rows(tmp_path / "out.xlsx", chunks(), ())
    assert not list(tmp_path.iterdir())


def test_a_bad_path_is_refused_before_the_work(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    checked_output(tmp_path / "OUT.CSV", TABLE, ())
    for name, cause in {
        "out.xls": "write.bad_suffix",
        "absent/out.csv": "write.no_folder",
        "folder.csv": "common.not_a_file",
    }.items():
        with refused(cause):
            checked_output(tmp_path / name, TABLE, ())


def test_a_name_that_starts_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("~$out.csv", chunks(), ())
    assert [path.name for path in tmp_path.iterdir()] == ["~$out.csv"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_npy_is_written_in_chunks_without_labels(tmp_path, dtype):
    values = np.random.default_rng(0).normal(size=(30, 2)).astype(dtype)
    parts = [{"row": np.full(len(x), "r"), "p": x[:, 0], "q": x[:, 1]} for x in np.split(values, [0, 7])]
    write_rows(tmp_path / "s.npy", parts, ())
    with refused("write.text_in_npy", columns=["town"]):
        write_rows(tmp_path / "s.npy", [{"row": np.arange(2), "town": np.array(["Aue", "Ulm"])}], ())
    np.testing.assert_array_equal(np.load(tmp_path / "s.npy"), values, strict=True)
