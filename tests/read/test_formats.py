"""Workbooks, Parquet, .npy, encodings and arguments. The files are written by openpyxl, pandas and NumPy."""

import datetime
import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from saved_tables import analysed, facts, read, refusal, refused, save

from eigenlens import read_table
from eigenlens._read import batching
from eigenlens._read.formats import workbook_parts
from eigenlens._read.table import sheet_names
from eigenlens._read.text.decoding import detect_encoding

TABLE = [["town", "area", "rent"], ["Aue", 1.5, 20], ["Ulm", 2.5, 35], ["Hof", 0.5, 10]]
VALUES = [row[1:] for row in TABLE[1:]]


def book(folder, hidden=(), **sheets):
    written = openpyxl.Workbook()
    written.remove(written.active)
    for name, rows in sheets.items():
        sheet = written.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    written.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_the_first_sheet_with_a_table_is_read_and_the_others_are_named(tmp_path):
    contents = [["No", "title", "page"], [1, "Towns", 2], [2, "Notes", 5]]
    other = [["a", "b"], [1, 5], [3, 4]]
    path = book(
        tmp_path, ["old"], cover=[["Report"]], blank=[], contents=contents, old=other, towns=TABLE, last=other
    )
    table = read_table(path)
    assert analysed(table).values.tolist() == VALUES
    assert facts(table)["sheet_among"] == {
        "sheet": "towns",
        "others": ["cover", "blank", "contents", "old", "last"],
    }
    assert (table._reader.schema.sheet, sheet_names(path)) == (
        "towns",
        ["cover", "blank", "contents", "towns", "last"],
    )
    assert read_table(path, sheet="old").columns == read_table(path, sheet=6).columns == ["a", "b"]
    assert refusal(read_table, path, sheet="town").remedies == [{"sheet": "towns"}]


def test_cells_of_a_workbook_keep_their_digits_and_their_text(tmp_path):
    day = datetime.datetime(2024, 3, 1)
    rows = [
        ["id", "day", 2019, 2020],
        ["007", day, 1.23456789012345e-12, "1,250"],
        ["010", day, 1 / 3, "#DIV/0!"],
    ]
    frame = read_table(book(tmp_path, data=rows)).to_pandas()
    assert frame.iloc[0].tolist() == ["007", "2024-03-01", 1.23456789012345e-12, 1250]
    assert frame["2019"][1] == 1 / 3
    assert np.isnan(frame["2020"][1])


def test_text_with_decimal_commas_does_not_change_the_stored_numbers(tmp_path):
    rows = [["a", "b"], [1.234, "2,5"], [5.678, "1.250"], [3, "1.250,75"]]
    assert analysed(read_table(book(tmp_path, data=rows))).values.tolist() == [
        [1.234, 2.5],
        [5.678, 1250],
        [3, 1250.75],
    ]


@pytest.mark.parametrize("cell", ["3S", True, datetime.datetime(2024, 3, 1)])
def test_a_stray_cell_in_a_workbook_is_refused_with_its_row(tmp_path, cell):
    rows = [[], [], *([None, *row] for row in [*TABLE, *TABLE[1:] * 340, ["Elz", 1, cell]])]
    with refused("not_a_number", sheet="data", line=1027, column="rent"):
        analysed(read_table(book(tmp_path, data=rows)))


def test_open_document(tmp_path):
    def cell(value):
        kind = 'string"' if isinstance(value, str) else f'float" office:value="{value}"'
        return f'<table:table-cell office:value-type="{kind}><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in TABLE)
    sheet = f'<table:table table:name="towns">{rows}</table:table>'
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    assert analysed(read_table(tmp_path / "book.ods")).values.tolist() == VALUES


def test_limits_of_a_workbook(tmp_path, monkeypatch):
    far = openpyxl.load_workbook(book(tmp_path, data=TABLE))
    far.active["XFD1048576"] = 1
    far.save(tmp_path / "far.xlsx")
    with refused("far_cell", cell="XFD1048576"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setattr(workbook_parts, "_LARGEST_UNPACKED", 1000)
    with refused("large_workbook"):
        read_table(tmp_path / "book.xlsx")


def test_the_content_tells_the_format(tmp_path):
    content = book(tmp_path, data=TABLE).read_bytes()
    for packed in content, gzip.compress(content):
        assert read(tmp_path, packed).values.tolist() == VALUES
    assert read_table(save(tmp_path, "PAR1,b\n1,2\n3,5\n", "text.xls")).columns == ["PAR1", "b"]


@pytest.fixture
def small_batches(monkeypatch, small_blocks):
    monkeypatch.setattr(batching, "_CELLS", 64)


@pytest.mark.usefixtures("small_batches")
def test_parquet_keeps_types_gaps_and_the_index(tmp_path):
    values = np.random.default_rng(0).normal(size=(150, 2)).astype(np.float32)
    values[3, 0], values[4, 1] = np.nan, -9.99
    frame = pd.DataFrame(values, columns=["^a$", "*"], index=[f"r{row}" for row in range(150)])
    frame.assign(n=pd.array([None, *[3] * 149], "Int64"), ok=True).to_parquet(
        tmp_path / "[1].parquet", row_group_size=40
    )
    table = read_table(tmp_path / "[1].parquet", na_values=-9.99)
    values[4, 1] = np.nan
    found = analysed(table)
    assert (found.names, found.labels) == (["^a$", "*", "n", "ok"], list(frame.index))
    np.testing.assert_array_equal(found.values, np.column_stack([values, [np.nan, *[3] * 149], np.ones(150)]))
    ends = table._reader.ends([1, 0], [], 10).numbers
    assert ends.dtype == np.float32
    np.testing.assert_array_equal(ends, values[[*range(10), *range(145, 150)], ::-1])


def test_parquet_text_is_judged_when_asked_for(tmp_path):
    pd.DataFrame({"id": [7, 3, 9], "a": [1.5, 2, 4], "b": ["1", "2", "two"]}).to_parquet(
        tmp_path / "t.parquet"
    )
    reader = read_table(tmp_path / "t.parquet")._reader
    with refused("not_a_number", row=3, column="b", value="two"):
        list(reader.batches([2]))


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize(("dtype", "order"), [("f8", "C"), ("f4", "F"), (">i2", "C")])
def test_npy_in_its_own_type(tmp_path, dtype, order):
    values = np.arange(600).reshape(200, 3).astype(dtype, order=order)
    np.save(tmp_path / "x.npy", values)
    found = analysed(read_table(tmp_path / "x.npy"))
    assert found.values.dtype == values.dtype.newbyteorder("=")
    np.testing.assert_array_equal(found.values, values)
    assert np.isnan(analysed(read_table(tmp_path / "x.npy", na_values=[4])).values[1, 1])


@pytest.mark.parametrize("array", [np.ones(3), np.ones((2, 2), complex), np.ones((0, 2)), np.array([[{}]])])
def test_an_array_that_is_no_table_is_refused(tmp_path, array):
    np.save(path := tmp_path / "x.npy", array)
    with refused("damaged" if array.dtype == object else "not_a_matrix", file=str(path)):
        read_table(path)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("BMI,身長", "cp932"),
        ("BMI,身長", "utf-8"),
        ("Durée,Température", "cp1252"),
        ("Matière,Note", "cp1252"),
        ("T (°C),Area (m²) in µg", "cp1252"),
        ("Price (€),Cost", "cp1252"),
        ("年,A", "cp932"),
        ("지역,인구", "cp949"),
        ("学生人数,面积", "gbk"),
        ("學生人數,面積", "big5"),
        ("Ludność,Długość", "cp1250"),
        ("Население,Площадь", "cp1251"),
        ("Öğrenci,Ağırlık", "cp1254"),
        ("ビール,北海道の人口", "euc_jp"),
        ("身長,体重", "utf-16"),
        ("a,b", "utf-16-le"),
        ("身長,体重", "utf-8-sig"),
        ("体重\x1b[31m,身長", "utf-8"),
    ],
)
def test_encodings(tmp_path, names, encoding):
    assert read(tmp_path, (f"{names}\n" + "21,2\n23,5\n" * 200).encode(encoding)).names == names.split(",")


@pytest.mark.parametrize(("cells", "values"), [("▲1.5,2", [-1.5, 2]), ("１．５,２", [1.5, 2])])
def test_japanese_numerals_without_a_word_are_read(tmp_path, cells, values):
    assert read(tmp_path, ("a,b\n" + f"{cells}\n3,4\n" * 4).encode("cp932")).values[0].tolist() == values


@pytest.mark.parametrize(("cell", "encoding"), [("£{}", "cp1252"), ("{}°C", "cp1252"), ("{}円", "cp932")])
def test_a_sign_beside_the_numbers_is_enough_to_tell_the_encoding(tmp_path, cell, encoding):
    rows = "".join(f"{town},{area},{cell.format(rent)}\n" for town, area, rent in TABLE[1:])
    assert read(tmp_path, f"town,area,rent\n{rows}".encode(encoding)).values.tolist() == VALUES


@pytest.mark.parametrize(
    "options",
    [
        *({"encoding": value} for value in ("latin-99", "hex", 8)),
        *({"separator": value} for value in ("", ";;", '"')),
        *({"header": value} for value in (-1, True, "1")),
        {"sheet": 1.5},
        *({"below_limit": value} for value in (-1, 2, True, "half")),
        {"decimal": ";"},
        {"na_values": {"a": 1}},
    ],
    ids=str,
)
def test_a_bad_argument_is_named_and_can_be_taken_back(tmp_path, options):
    (name,), found = options, refusal(read, tmp_path, "a,b\n1,2\n3,5\n", **options)
    assert (found.key, found.remedies) == (f"files.bad_{name}", [{"unset": [name]}])


@pytest.mark.parametrize(
    ("name", "value", "key"),
    [
        ("sheet", "first", "option_unused"),
        ("layer", "counts", "option_unused"),
        ("header", 9, "no_such_header"),
    ],
)
def test_so_can_one_that_does_not_fit_the_file(tmp_path, name, value, key):
    found = refusal(read, tmp_path, "a,b\n1,2\n3,5\n", **{name: value})
    assert (found.key, found.remedies) == (f"files.{key}", [{"unset": [name]}])


def test_what_is_no_file_of_a_table(tmp_path):
    causes = {tmp_path: "files.folder", tmp_path / "absent.csv": "common.cannot_read", 3: "files.not_a_path"}
    assert {path: refusal(read_table, path).key for path in causes} == causes


@pytest.mark.slow
def test_reading_needs_neither_pandas_nor_pyarrow(tmp_path):
    pd.DataFrame(VALUES, columns=["a", "b"], index=list("xyz")).to_parquet(tmp_path / "t.parquet")
    paths = [tmp_path / "t.parquet", book(tmp_path, data=TABLE), save(tmp_path, "n,a,b\nx,1,2\ny,3,▲5\n")]
    script = (
        "import sys; sys.modules['pyarrow'] = None; from eigenlens import read_table;"
        "assert 'polars' not in sys.modules; tables = [read_table(path) for path in sys.argv[1:]];"
        "[table._reader.ends([1], [0], 2) for table in tables]; assert 'pandas' not in sys.modules;"
        "print([table.to_pandas().shape for table in tables])"
    )
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=False)
    assert done.stdout.strip() == "[(3, 3), (3, 3), (2, 3)]", done.stderr


def test_the_old_excel_format():
    table = read_table(Path(__file__).parent.parent / "fixtures" / "marks.xls").to_pandas()
    assert table["番号"].tolist() == ["007", "008", "009"]
    np.testing.assert_array_equal(table[["国語", "数学"]], [[61, 0.123456789012], [72, 55], [48, np.nan]])


def test_a_sample_that_ends_inside_a_character_is_still_utf_8():
    text = "都道府県,人口\n北海道,522\n青森県".encode()
    assert {detect_encoding(text[:-cut]) for cut in (1, 2, 3)} == {"utf-8"}
