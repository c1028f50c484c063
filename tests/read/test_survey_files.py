"""SPSS and Stata files, written by pyreadstat and pandas. Dates are counted as their manuals define them."""

import datetime
import sys

import numpy as np
import pandas as pd
import pytest
from saved_tables import analysed, read, refusal

from eigenlens import read_table

NUMBERS = pd.DataFrame({"a": [1.5, 4, 2], "b": [2.0, 1, 7]})


@pytest.fixture
def pyreadstat():
    return pytest.importorskip("pyreadstat")


def test_spss_missing_values_are_gaps_and_coded_answers_stay_numbers(tmp_path, monkeypatch, pyreadstat):
    answers = pd.DataFrame(
        {"ID": [4.0, 9, 2], "q": [1.0, 99, 2], "r": [2.5, 1, -3], "town": ["Aue", "", "Aue"]}
    )
    options = {
        "missing_ranges": {"q": [99], "r": [{"lo": -9, "hi": -1}]},
        "variable_value_labels": {"q": {1: "no"}},
    }
    pyreadstat.write_sav(answers, str(tmp_path / "t.sav"), **options)
    found = analysed(read_table(tmp_path / "t.sav"))
    assert (found.names, list(map(str, found.labels))) == (["q", "r"], ["4", "9", "2"])
    np.testing.assert_array_equal(found.values, [[1, 2.5], [np.nan, 1], [2, np.nan]])
    assert refusal(read, tmp_path, (tmp_path / "t.sav").read_bytes()[:300]).values["kind"] == "SPSS"
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert refusal(read_table, tmp_path / "t.sav").key == "files.needs_spss"


def test_spss_dates_and_times_are_text(tmp_path, pyreadstat):
    seconds = (datetime.datetime(2040, 4, 1) - datetime.datetime(1582, 10, 14)).total_seconds()
    formats = {"day": "ADATE10", "month": "MOYR8", "quarter": "QYR8", "week": "WKYR10", "at": "DATETIME20"}
    times = {name: [seconds + 3601 * (name == "at"), np.nan, 1e300] for name in formats}
    table = NUMBERS.assign(**times, span=3601.0)
    pyreadstat.write_sav(table, str(tmp_path / "t.sav"), variable_format=formats | {"span": "TIME8"})
    frame = read_table(tmp_path / "t.sav").to_pandas()
    assert [text[:10] for text in frame.iloc[0, 2:6]] == ["2040-04-01"] * 4
    assert (frame["at"][0], frame["span"][0]) == ("2040-04-01 01:00:01", "01:00:01")
    assert frame.iloc[1, 2:7].isna().all()


@pytest.mark.parametrize(("word", "encoding"), [("é", "latin-1"), ("東", "euc_jp"), ("東", "ms932")])
def test_spss_takes_pythons_names_for_encodings(tmp_path, pyreadstat, word, encoding):
    pyreadstat.write_sav(NUMBERS.assign(town="QQ"), str(path := tmp_path / "t.sav"))
    path.write_bytes(path.read_bytes().replace(b"QQ", word.encode(encoding).ljust(2)))
    assert read_table(path, encoding=encoding).to_pandas()["town"][0] == word


def test_spss_weight_is_found_past_long_texts_and_labels(tmp_path, pyreadstat):
    table = NUMBERS.assign(remark="x" * 20, w=[1.0, 3, 2], c=[5.0, 1, 2])
    options = {"column_labels": ["first", "the second", None, "weight", None], "missing_ranges": {"a": [9]}}
    pyreadstat.write_sav(table, str(path := tmp_path / "t.sav"), **options)
    assert read_table(path)._reader.schema.weight is None
    content = bytearray(path.read_bytes())
    content[76:80] = (6).to_bytes(4, "little")  # a text of 20 bytes takes three of the records
    path.write_bytes(content)
    assert read_table(path)._reader.schema.weight == 3


@pytest.mark.parametrize("version", [114, 118])
def test_stata(tmp_path, version):
    frame = pd.DataFrame({"a": [1.5, np.nan, 2], "q": pd.Categorical(["no", "yes", "no"]), "town": "Orléans"})
    frame.to_stata(tmp_path / "t.dta", version=version)
    table = read_table(tmp_path / "t.dta")
    np.testing.assert_array_equal(analysed(table).values, [[1.5, 0], [np.nan, 1], [2, 0]])
    assert table.to_pandas()["town"][0] == "Orléans"
    assert refusal(read, tmp_path, (tmp_path / "t.dta").read_bytes()[:200]).values["kind"] == "Stata"


@pytest.mark.parametrize(
    ("shown_as", "count", "text"),
    [
        ("%td", 366, "1961-01-01"),
        ("%-td", 366, "1961-01-01"),
        ("%tc", 61_000, "1960-01-01 00:01:01"),
        ("%tw", 53, "1961-01-08"),
        ("%tm", 13, "1961-02-01"),
        ("%tq", -1, "1959-10-01"),
        ("%th", 3, "1961-07-01"),
        ("%ty", 2040, "2040-01-01"),
    ],
)
def test_stata_dates_are_text_even_beside_an_impossible_one(tmp_path, shown_as, count, text):
    NUMBERS.assign(when=np.array([count, 2 * 10**9, 0], "i4")).to_stata(
        path := tmp_path / "t.dta", write_index=False
    )
    path.write_bytes(path.read_bytes().replace(b"%12.0g", shown_as.encode().ljust(6, b"\0")))
    assert read_table(path).to_pandas()["when"][0] == text


def test_stata_text_in_another_encoding(tmp_path):
    towns = [town.encode("cp932").decode("latin-1") for town in ("北海道", "青森県", "岩手県")]
    NUMBERS.assign(town=towns).to_stata(path := tmp_path / "t.dta")
    for encoding in None, "cp932":
        assert read_table(path, encoding=encoding).to_pandas()["town"][0] == "北海道"
    assert refusal(read_table, path, encoding="utf-8").key == "files.undecodable_text"


def test_a_later_stata_format_may_hold_such_text_too(tmp_path):
    NUMBERS.assign(town="QQQQQQ").to_stata(path := tmp_path / "t.dta", version=118)
    path.write_bytes(path.read_bytes().replace(b"QQQQQQ", "北海道".encode("cp932")))
    assert read_table(path).to_pandas()["town"][0] == "北海道"


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_stata_dates_are_found_in_every_format(tmp_path, version):
    table = NUMBERS.assign(when=pd.Timestamp("2040-04-01"))
    table.to_stata(
        path := tmp_path / "t.dta", version=version, convert_dates={"when": "td"}, data_label="5%tile"
    )
    assert read_table(path).to_pandas()["when"][0] == "2040-04-01"
