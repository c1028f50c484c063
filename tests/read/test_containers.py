"""Zips, folders, survey files, mended workbooks, and what pandas records in Parquet."""

import datetime
import gzip
import io
import multiprocessing
import pickle
import sqlite3
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.io
from saved_tables import analysed, read, refusal, refused, save

from eigenlens import pca, read_table
from eigenlens._read import batching, forking
from eigenlens._read.table import read_metadata

VALUES = np.random.default_rng(4).normal(size=(30, 3)).round(2)
FRAME = pd.DataFrame(VALUES, columns=["a", "b", "c"])


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(change):
    book = openpyxl.Workbook()
    for row in [["a", "b", "c"], *VALUES.tolist()]:
        book.active.append(row)
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_zip_of_one_table(tmp_path, kind):
    table = {"csv": FRAME.to_csv(index=False), "xlsx": workbook(id), "parquet": FRAME.to_parquet()}[kind]
    others = {"d/": "", "d/README.txt": "1,2", "d/codebook.pdf": "", f"__MACOSX/d/._t.{kind}": "\0"}
    assert read(tmp_path, zipped({f"d/t.{kind}": table, **others})).values.tolist() == VALUES.tolist()


def test_a_zip_of_two_tables_is_refused_whatever_their_names(tmp_path):
    table = FRAME.to_csv(index=False)
    assert read(tmp_path, zipped({"./data.csv": table})).values.tolist() == VALUES.tolist()
    for other in "excitation.csv", "licences.txt", "more.asc":
        with refused("zip_of_several", names=["emission.csv", other]):
            read(tmp_path, zipped({"emission.csv": table, other: table}))


@pytest.mark.parametrize("method", [zipfile.ZIP_LZMA, zipfile.ZIP_BZIP2])
def test_a_damaged_zip_of_any_method(tmp_path, method):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        archive.writestr("t.csv", FRAME.to_csv())
    content = stream.getvalue()
    assert refusal(read, tmp_path, content[:60] + b"\xff" * 20 + content[80:]).key in (
        "files.damaged",
        "common.cannot_read",
    )


def test_matrix_market_values_are_read_whole_or_refused(tmp_path):
    content = (
        "%%MatrixMarket matrix coordinate integer general\n% made by R\n2 2 3\n1 1 1e+05\n2 1 -3\n2 2 2.5\n"
    )
    assert read_table(save(tmp_path, content)).to_pandas().to_numpy().tolist() == [[1e5, 0], [-3, 2.5]]
    with refused("damaged", kind="Matrix Market"):
        read_table(save(tmp_path, content.replace("2.5", "2,5")))


def test_a_zip_that_fails_its_checksum(tmp_path):
    content = zipped({"t.csv": "a,b\n1,2\n3,5\n4,4\n"})
    with refused("damaged", kind="zip"):
        read(tmp_path, content.replace(b"3,5", b"3,7"))


def test_a_workbook_that_fails_its_checksum(tmp_path):
    with zipfile.ZipFile(io.BytesIO(workbook(id))) as archive:
        content = zipped({name: archive.read(name) for name in archive.namelist()})
    assert read(tmp_path, content).values.tolist() == VALUES.tolist()
    with refused("damaged"):
        read(tmp_path, content.replace(b"<v>0.", b"<v>9.", 1))


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA"])
def test_excels_newer_errors_are_gaps(tmp_path, error):
    def spoil(book):
        book.active["B3"] = error
        book.active["B3"].data_type = "e"

    expected = VALUES.copy()
    expected[1, 1] = np.nan
    with zipfile.ZipFile(io.BytesIO(workbook(spoil))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for formula in b"", b'<f t="array" ref="B3">SORT(A:A)</f>', b'<f t="shared" si="0"/>':
        changed = {name: part.replace(b"<v>#", formula + b"<v>#") for name, part in parts.items()}
        np.testing.assert_array_equal(read(tmp_path, zipped(changed)).values, expected)


@pytest.mark.parametrize(
    "failed",
    [
        'office:value-type="float" office:value="0" calcext:value-type="error"><text:p>#DIV/0!</text:p>',
        'office:value-type="float" office:value="0"><text:p>Err:502</text:p>',
    ],
)
def test_a_failed_formula_in_open_document_is_a_gap(tmp_path, failed):
    def cell(value):
        if value is None:
            return f'<table:table-cell table:formula="of:=1/0" {failed}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"></table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [[5, 0], [3, None], [4, 7]]
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:body><table:table table:name="s">{rows}</table:table></office:body>',
    }
    np.testing.assert_array_equal(read(tmp_path, zipped(parts)).values, [[5, 0], [3, np.nan], [4, 7]])


def test_a_far_cell_matters_only_if_it_is_filled_and_its_sheet_is_read(tmp_path):
    def decorate(book):
        book.active["XFD1048576"].font = openpyxl.styles.Font(bold=True)
        notes = book.create_sheet("notes")
        notes["A1"] = notes["XFD1048576"] = 1

    assert read(tmp_path, workbook(decorate)).values.tolist() == VALUES.tolist()
    with refused("far_cell", cell="XFD1048576"):
        read(tmp_path, workbook(decorate), sheet="notes")


@pytest.mark.parametrize("format_id", [31, 56])
def test_dates_in_excels_japanese_formats_are_no_numbers(tmp_path, format_id):
    def add_dates(book):
        for row in range(2, 32):
            book.active.cell(row, 4, 50_000 + row * row).number_format = "mm-dd-yy"

    with zipfile.ZipFile(io.BytesIO(workbook(add_dates))) as archive:
        parts = {
            name: archive.read(name).replace(b'numFmtId="14"', b'numFmtId="%d"' % format_id)
            for name in archive.namelist()
        }
    assert read(tmp_path, zipped(parts)).names == ["a", "b", "c"]


def test_a_known_format_is_named(tmp_path):
    scipy.io.savemat(tmp_path / "MATLAB", {"x": VALUES})
    FRAME.to_feather(tmp_path / "Feather")
    database = sqlite3.connect(tmp_path / "SQLite")
    FRAME.to_sql("t", database)
    database.close()
    save(tmp_path, pickle.dumps(FRAME), "pickle")
    save(tmp_path, gzip.compress(b"X\n\0\0\0\x03\0\x04\x03\x01"), "RData")
    save(tmp_path, zipped({"word/document.xml": ""}), "Word")
    for path in tmp_path.iterdir():
        assert path.name in refusal(read_table, path).values["format"]
    with refused("not_text"):
        read(tmp_path, np.arange(500.0).tobytes())


@pytest.mark.filterwarnings("ignore:Extension type")
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(1, 31),
        pd.RangeIndex(90, 0, -3, name="case"),
        pd.RangeIndex(30, name="n"),
        pd.period_range("2040Q1", periods=30, freq="Q-MAR", name="quarter"),
        pd.period_range("2040-01", periods=30, freq="M"),
        pd.date_range("2040-01-01", periods=30, tz=datetime.timezone(datetime.timedelta(hours=5.75))),
        pd.Index(np.arange(30) ** 2 + 2**60, name="key"),
    ],
    ids=lambda index: str(index[1]),
)
def test_a_frames_index_and_categories_survive_parquet(tmp_path, monkeypatch, index):
    monkeypatch.setattr(batching, "_CELLS", 16)
    FRAME.assign(dose=pd.Categorical(np.arange(30) % 2 * 5)).set_axis(index).to_parquet(
        tmp_path / "t.parquet"
    )
    found = analysed(read_table(tmp_path / "t.parquet"))
    assert (found.names, list(map(str, found.labels))) == (["a", "b", "c"], list(map(str, index)))
    assert len(pca(tmp_path / "t.parquet", supplementary="dose").category_means) == 2


def test_whole_numbers_past_a_floats_reach_are_rounded_with_a_warning(tmp_path):
    FRAME.assign(n=np.arange(30, dtype="u8") ** 2 + 2**63).to_parquet(tmp_path / "t.parquet")
    assert any(note.code == "low-precision" for note in pca(tmp_path / "t.parquet").notes)


@pytest.mark.parametrize("dtype", [pl.List(pl.Float32), pl.Array(pl.Float64, 3), pl.List(pl.Int8)])
def test_a_column_of_vectors(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(batching, "_CELLS", 16)
    expected = np.round(VALUES * 10)
    vectors = expected.tolist()
    vectors[4], vectors[20][1], expected[4], expected[20, 1] = None, None, np.nan, np.nan
    columns = {
        "v": pl.Series(vectors).cast(dtype),
        "tags": [[1] * (k % 4) for k in range(30)],
        "w": VALUES[:, 0],
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "t.parquet")
    found = analysed(table := read_table(tmp_path / "t.parquet"))
    assert found.names == ["v[0]", "v[1]", "v[2]", "w"]
    np.testing.assert_array_equal(found.values, np.c_[expected, VALUES[:, 0]])
    np.testing.assert_array_equal(table._reader.ends([2, 0], [], 30).numbers, expected[:, [2, 0]])


def test_a_vector_of_another_length_is_refused_by_its_row(tmp_path):
    pl.DataFrame({"v": [*VALUES.tolist(), [1.0, 2.0]]}).write_parquet(tmp_path / "t.parquet")
    with refused("uneven_list", row=31, column="v", found=2, n=3):
        pca(tmp_path / "t.parquet")


@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_a_folder_partitioned_by_key(tmp_path, writer):
    frame = FRAME.assign(week=np.repeat([2, 9, 10], 10))
    if writer == "pandas":
        frame.to_parquet(tmp_path / "d", partition_cols="week", index=False)
    else:
        pl.DataFrame(frame.to_dict("list")).write_parquet(tmp_path / "d", partition_by="week")
    for name in "_SUCCESS", ".part.crc", "_metadata.parquet", "README.md":
        save(tmp_path / "d", "", name)
    found = analysed(read_table(tmp_path / "d"))
    assert (found.names, found.values.tolist()) == (["a", "b", "c"], VALUES.tolist())
    assert len(pca(tmp_path / "d", supplementary="week").category_means) == 3
    (tmp_path / "d" / "_delta_log").mkdir()
    for folder in tmp_path, tmp_path / "d", tmp_path / "d" / "week=2":
        with refused("versioned_folder"):
            read_table(folder)


def test_parts_are_known_by_their_content_and_may_lack_all_their_lists(tmp_path):
    vectors = [[None] * 10, VALUES[10:20].tolist(), pl.Series([None] * 10, dtype=pl.List(pl.Float64))]
    for name, cells in zip(
        ["_site=a/feb.parquet.gzip", "_site=b/export-01", "_site=c/0.pq"], vectors, strict=True
    ):
        (tmp_path / name).parent.mkdir()
        pl.DataFrame({"v": cells, "w": VALUES[:10, 0]}).write_parquet(tmp_path / name)
    frame = read_table(tmp_path).to_pandas()
    assert (list(frame), "".join(frame["_site"][::10])) == (["v[0]", "v[1]", "v[2]", "w", "_site"], "abc")
    np.testing.assert_array_equal(frame["v[2]"], [*[np.nan] * 10, *VALUES[10:20, 2], *[np.nan] * 10])


@pytest.mark.parametrize(
    "content",
    [
        "sample,group,site\ns1,dose 10,\ns2,dose 20,A\ns3,dose 10,B\n",
        "Our samples\n\nsample;group;site\ns1;dose 10;\ns2;dose 20;A\ns3;dose 10;B\n\nby hand\n",
        "sample\tgroup\tage\ns1\tdose 10\t\ns2\tdose 20\t4\ns3\tdose 10\t7\n",
        'sample group\ns1 "dose 10"\ns2 "dose 20"\ns3 "dose 10"\n',
        "sample,group,a,b,c\n,,kg,cm,%\ns1,dose 10,1,2,3\ns2,dose 20,4,1,2\ns3,dose 10,2,2,7\n",
    ],
)
def test_metadata_need_hold_no_numbers(tmp_path, content):
    reader = read_metadata(save(tmp_path, content))
    assert reader.schema.names[:2] == ["sample", "group"]
    labels, groups = reader.ends([], [0, 1], 10).texts
    assert (labels.tolist(), groups.tolist()) == (["s1", "s2", "s3"], ["dose 10", "dose 20", "dose 10"])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_is_refused_and_does_not_hang(tmp_path):
    read_table(path := save(tmp_path, FRAME.to_csv()))
    with multiprocessing.get_context("fork").Pool(1) as pool, refused("forked"):
        pool.apply_async(read_table, [path]).get(60)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_so_is_a_child_whose_parent_used_polars_itself(tmp_path, monkeypatch):
    pl.read_csv(path := save(tmp_path, FRAME.to_csv()))
    monkeypatch.setattr(forking, "_owner", [])
    monkeypatch.setattr(forking, "_PATIENCE", 0.2)
    with multiprocessing.get_context("fork").Pool(1) as pool, refused("forked"):
        pool.apply_async(read_table, [path]).get(60)
