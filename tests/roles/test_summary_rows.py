"""A mark sheet with a row of means under it. The expected means are NumPy's, of the pupils alone."""

from datetime import datetime

import numpy as np
import openpyxl
import polars as pl
import pytest
from saved_tables import save

from eigenlens import pca, read_table
from eigenlens._write.tables import write_rows

pytestmark = pytest.mark.filterwarnings("ignore::eigenlens.AnalysisWarning")

SUBJECTS = ["国語", "数学", "英語"]
MARKS = np.random.default_rng(0).integers(20, 100, (200, 3))


def mark_sheet(folder, last, *, restart=True, suffix=".csv"):
    """The last row's numbers are not the means, so that only its word can give it away."""
    rows = [["班", "出席番号", "氏名", *SUBJECTS]]
    for k, marks in enumerate(MARKS.tolist()):
        rows.append(["AB"[k // 100], (k % 100 if restart else k) + 1, f"生徒{k}", *marks])
    rows.append(last)
    if suffix == ".csv":
        return save(folder, "\n".join(",".join(map(str, row)) for row in rows))
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "marks.xlsx")
    return folder / "marks.xlsx"


def totals(result):
    return [label for note in result.notes if note.code == "total-row" for label in note.subjects]


@pytest.mark.slow
@pytest.mark.parametrize("leading", [["平均", "", ""], ["", "平均", ""], ["", "", "平均"]])
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_row_is_removed_by_the_label_in_the_warning(tmp_path, leading, restart, suffix):
    path = mark_sheet(tmp_path, [*leading, 50, 51, 52], restart=restart, suffix=suffix)
    assert totals(pca(path)) == totals(pca(path, labels="出席番号")) == ["平均"]
    result = pca(path, exclude_rows="平均")
    assert (list(result.variables), result.scores.index.name, totals(result)) == (SUBJECTS, "氏名", [])
    np.testing.assert_allclose(result.mean, MARKS.mean(axis=0))


@pytest.mark.usefixtures("small_blocks")
def test_a_streamed_file_labels_the_row_alike(tmp_path):
    lines = ["No,name,a,b", *(f"{k},p{k},{a},{b}" for k, (a, b, _) in enumerate(MARKS, 1))]
    lines.insert(100, "Mean,,50,51")
    result = pca(save(tmp_path, "\n".join(lines)), exclude_rows="Mean")
    np.testing.assert_allclose(result.mean, MARKS[:, :2].mean(axis=0))


def test_a_pupil_without_a_name_gets_none(tmp_path):
    frame = read_table(mark_sheet(tmp_path, ["B", 101, "", 50, 51, 52])).to_pandas()
    assert frame["氏名"].isna().tolist() == [False] * 200 + [True]


def test_the_word_is_seen_in_an_excluded_column_of_numbers(tmp_path):
    path = mark_sheet(tmp_path, ["", "平均", "", 50, 51, 52])
    assert totals(pca(path, exclude=["出席番号", "氏名"])) == ["200"]


def test_a_row_dropped_for_a_gap_is_not_said_to_be_analysed(tmp_path):
    path = mark_sheet(tmp_path, ["", "平均", "", 50, "", 52])
    assert totals(pca(path)) == []
    for missing in "pairwise", "impute":
        assert totals(pca(path, 1, missing=missing)) == ["平均"]


def test_an_excluded_leading_column_may_be_lacking_in_one_file(tmp_path):
    first = save(tmp_path, "age,a,b\n31,1,5\n47,4,2\n25,3,3\n", "first.csv")
    second = save(tmp_path, "a,b\n2,7\n6,1\n", "second.csv")
    assert pca([first, second], exclude="age").n_rows == 5


def test_times_as_labels_are_written_as_text(tmp_path):
    write_rows(tmp_path / "out.parquet", [{"at": np.array([datetime(2024, 4, 1, 9, 30)], object)}])
    assert pl.read_parquet(tmp_path / "out.parquet")["at"].to_list() == ["2024-04-01 09:30:00"]


def test_a_summary_word_beside_the_names_labels_its_row(tmp_path):
    lines = ["氏　名,性別,国語,数学,英語", ",配点,100,100,100"]
    lines += [f"生徒　{k},{'男女'[k % 2]},{a},{b},{c}" for k, (a, b, c) in enumerate(MARKS)]
    path = save(tmp_path, "\n".join(lines))
    assert [note.subjects for note in pca(path).notes if note.code == "total-row"] == [("配点",)]
    result = pca(path, labels="氏名", exclude_rows=["配点", "生徒 0"])
    np.testing.assert_allclose(result.mean, MARKS[1:].mean(axis=0))


def test_a_summary_row_named_without_its_spaces_is_gone_and_not_warned_of(tmp_path):
    result = pca(mark_sheet(tmp_path, ["", "", "平　均", 1, 2, 3]), exclude_rows="平均")
    np.testing.assert_allclose(result.mean, MARKS.mean(axis=0))
    assert "total-row" not in {note.code for note in result.notes}
