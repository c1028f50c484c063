"""Files that are read block by block: the same rows, the same refusals, and memory that stays level."""

import gc
import gzip
import io
import os
import sys
import tempfile
import threading
import tracemalloc

import numpy as np
import polars as pl
import pytest
from saved_tables import analysed, read, refusal, refused, save

from eigenlens import read_table
from eigenlens._read.formats.delimited import text_file
from eigenlens._read.tabular import lines_of
from eigenlens._read.text import decoding

pytestmark = pytest.mark.usefixtures("small_blocks")
VALUES = np.random.default_rng(0).integers(10, 99, (600, 3))
LINES = ["name,a,b,c", *(f"r{row},{a},{b},{c}" for row, (a, b, c) in enumerate(VALUES))]


def text(changes=(), end="\n"):
    """The table with some lines, numbered from 1, replaced."""
    changes = dict(changes)
    return "".join(changes.get(number, line) + end for number, line in enumerate(LINES, 1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "line", "cause"),
    [
        (300, "r,1,oops,3", "not_a_number"),
        (300, "r,1,2", "too_few_cells"),
        (601, "r,1,2", "too_few_cells"),
        (300, "r,1,2,3,", "too_many_cells"),
        (300, '"r,s",1,2', "too_few_cells"),
        (300, '"r,1,2,3', "open_quote"),
        (601, 'r,1,2,"3', "open_quote"),
        (300, 'r,1,"2,5",3', "other_decimal"),
    ],
)
def test_a_late_fault_is_refused_with_its_line(tmp_path, number, line, cause):
    with refused(cause, line=number):
        read(tmp_path, text({number: line}, "\r\n"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "label", ['5" disk', '"two\nlines"', '"' + "long\n" * 400 + 'text"', "x^2", '"a ""b"", c"', "NA"]
)
def test_awkward_labels_lose_no_row(tmp_path, label):
    changes = {
        n: label + LINES[n - 1][LINES[n - 1].index(",") :]
        for n in range(300, 304 if len(label) > 99 else 450)
    }
    found = read(tmp_path, text(changes))
    np.testing.assert_array_equal(found.values, VALUES)
    assert found.labels[299] == (label[1:-1].replace('""', '"') if label[0] == '"' else label)


def test_late_gaps_fractions_and_empty_rows(tmp_path):
    found = read(
        tmp_path, text({300: "r,1.5,,", 350: ",,,", 400: "", 450: "r,NA,-,▲2"}) + "Source: a survey\n"
    )
    assert len(found.values) == 598
    np.testing.assert_array_equal(found.values[[298, 446]], [[1.5, np.nan, np.nan], [np.nan, np.nan, -2]])


def test_a_decimal_mark_that_first_appears_late(tmp_path):
    content = text({300: "r,1:5,2,3"}).replace(",", ";")
    assert read(tmp_path, content.replace(":", ",")).values[298, 0] == 1.5
    with refused("either_way", line=300):
        read(tmp_path, content.replace(":5", ",250"))


def test_columns_that_start_empty_are_judged_by_their_later_cells(tmp_path):
    content = text(
        {1: "name,a,b,c,d,e", **{n: LINES[n - 1] + (",,", ",7,ok")[n > 500] for n in range(2, 602)}}
    )
    assert read(tmp_path, content).names == list("abcd")


def test_a_late_cell_in_an_empty_column_is_refused(tmp_path):
    with refused("outside", line=300, value="4"):
        read(tmp_path, text(end=",\n").replace(LINES[299] + ",", "r,1,2,3,4"))


def test_a_clean_file_is_not_split_cell_by_cell(tmp_path, monkeypatch):
    table = read_table(save(tmp_path, text({n: f'"r,{n}",1,NA,' for n in range(3, 600, 7)}, "\r\n")))
    split, sizes = text_file.split, []
    monkeypatch.setattr(
        text_file, "split", lambda text, *rest, last: sizes.append(len(text)) or split(text, *rest, last=last)
    )
    assert sum(len(batch.numbers) for batch in table._reader.batches([1, 2, 3], [0])) == 600
    assert len(sizes) == 1, "only the end, where footnotes could be"


@pytest.mark.slow
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_ends_and_places(tmp_path, pack):
    reader = read_table(save(tmp_path, pack(("Title\n" + text({9: ""}) + "* a note\n").encode())))._reader
    rows = np.delete(VALUES, 7, axis=0)
    np.testing.assert_array_equal(reader.ends([1, 2, 3], [], 10).numbers, [*rows[:10], *rows[-5:]])
    for limit in 597, 1000:
        np.testing.assert_array_equal(reader.ends([1, 2, 3], [], limit).numbers, rows)
    assert reader.place(598).values["line"] == 602


def test_lines_are_the_same_before_and_after_a_pass(tmp_path):
    reader = read_table(save(tmp_path, "Title\n" + text({9: "", 300: '"two\nlines",1,2,3'})))._reader
    for _ in range(2):
        assert lines_of(reader, [598, 0, 7, 200, 298]) == [603, 3, 11, 204, 303]
        list(reader.batches([1]))


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("cp932", "\r"), ("utf-16", "\r\n")])
def test_the_last_rows_are_reached_without_the_lines_before_them(tmp_path, monkeypatch, encoding, end):
    monkeypatch.setattr(text_file, "_BLOCK", 16_000)
    content = (text({400: "a fault"}, end) + f"合計,1,2,3{end}{end}注) 速報値です{end}").encode(encoding)
    ends = read_table(save(tmp_path, content), encoding=encoding)._reader.ends([1], [0], 2)
    assert ends.texts[0].tolist() == ["r0", "r1", "r596", "r597", "r598", "r599", "合計"]


def test_the_last_rows_are_those_of_the_table_that_was_chosen(tmp_path):
    reader = read_table(save(tmp_path, text() + "\nMore\n" + text().replace("r", "s")), header=1)._reader
    assert reader.ends([], [0], 2).texts[0][-1] == "r599"


def test_undecodable_bytes_are_refused_with_their_line(tmp_path):
    content = text({400: "Orléans,1,2,3"}).encode("cp1252")
    found = refusal(read, tmp_path, content, encoding="utf-8")
    assert (found.key, found.values["line"], found.remedies) == (
        "files.undecodable",
        400,
        [{"encoding": "cp1252"}],
    )


def test_the_limit_on_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "LONGEST_LINE", 5000)
    with refused("long_line", line=300):
        read(tmp_path, text({300: "r" * 6000}))


def test_a_gzip_file_that_is_cut_short(tmp_path):
    with refused("damaged", kind="gzip"):
        read(tmp_path, gzip.compress(text().encode())[:-200])


def test_a_changed_file_is_refused_but_a_change_of_folder_is_not(tmp_path, monkeypatch):
    path = save(tmp_path, text())
    monkeypatch.chdir(tmp_path)
    table = read_table("table.csv")
    monkeypatch.chdir(tmp_path.parent)
    batches = table._reader.batches([1])
    next(batches)
    save(tmp_path, text({2: "r0,11,11,11"}))
    os.utime(path, ns=(0, 0))
    for attempt in (lambda: list(batches)), table.to_pandas:
        with refused("changed", file="table.csv"):
            attempt()


@pytest.mark.slow
def test_standard_input_is_read_twice_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text().encode())))
    table = read_table("-")
    for _ in range(2):
        np.testing.assert_array_equal(analysed(table).values, VALUES)
    del table
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[text()], daemon=True).start()
    np.testing.assert_array_equal(analysed(read_table(tmp_path / "pipe")).values, VALUES)


def test_a_pass_holds_a_small_part_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "_BLOCK", 1 << 17)
    content = (text() + text()[len(LINES[0]) + 1 :] * 500).replace("r", "東").encode("cp932")
    reader = read_table(save(tmp_path, gzip.compress(content, 1)), encoding="cp932")._reader
    tracemalloc.start()
    n_rows = sum(len(batch.numbers) for batch in reader.batches([1, 2, 3]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_rows == 501 * 600
    assert peak < len(content) / 3


def test_several_files_are_matched_by_name(tmp_path):
    second = "Second half\nc;name;b;a\n1,5;s;2;3\n4;t;5;6\n"
    table = read_table([save(tmp_path, text()), save(tmp_path, second, "more.txt")])
    np.testing.assert_array_equal(analysed(table).values, [*VALUES, [3, 2, 1.5], [6, 5, 4]])
    assert table._reader.ends([1], [0], 2).texts[0].tolist() == ["r0", "r1", "s", "t"]
    assert table._reader.place(601).values == {"where": str(tmp_path / "more.txt"), "line": 4}


@pytest.mark.parametrize("order", [1, -1])
def test_a_column_that_one_file_lacks_is_refused_unless_left_out(tmp_path, order):
    table = read_table(
        [save(tmp_path, text()), save(tmp_path, "name,a,b\ns,1,2\nt,4,1\n", "more.csv")][::order]
    )
    with refused("missing_columns", file=str(tmp_path / "more.csv"), columns=["c"]):
        analysed(table)
    assert sum(len(batch.numbers) for batch in table._reader.batches([1, 2])) == 602


def test_parts_without_rows_are_skipped_and_named(tmp_path):
    pl.DataFrame(schema={"a": pl.Float64}).write_parquet(tmp_path / "none.parquet")
    empty = [save(tmp_path, LINES[0], "header.csv"), tmp_path / "none.parquet"]
    table = read_table([*empty, save(tmp_path, text())])
    np.testing.assert_array_equal(table.to_pandas()[["a", "b", "c"]], VALUES)
    assert table.notes[-1].message.values["files"] == list(map(str, empty))
    with refused("no_rows"):
        read_table(empty)
