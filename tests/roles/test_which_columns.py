"""Flags, letters beside numbers, and counters across files. The expected tables are written out here."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from saved_tables import read, save

from eigenlens import pca, read_table

RNG = np.random.default_rng(3)
VALUES = RNG.normal(20, 4, (14, 3)).round(1)
CODES = RNG.choice([8, 8, 5, 4], (14, 3))


def subjects(result, code, level=None):
    return [
        s for note in result.notes if note.code == code and level in (None, note.level) for s in note.subjects
    ]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("spacer", "places"), [("", ["北山"] * 7), (",,,,,,,\n", ["北山"] * 3 + ["南浜"] * 4)]
)
def test_a_weather_download_with_flags_under_the_names(tmp_path, spacer, places):
    names = ["気温(℃)"] * 3 + ["雨量(mm)"] * 4
    marks = ["", "品質情報", "均質番号", "", "現象なし情報", "品質情報", "均質番号"]
    head = (
        lines([["取得した時刻：2040/02/01"], [], ["", *places], ["年月日", *names]])
        + spacer
        + lines([["", *marks]])
    )
    rows = [
        [f"2040/1/{i + 1}", a, p, 1, b, i % 2, q, 1]
        for i, (a, b, _, p, q, _) in enumerate(np.c_[VALUES, CODES])
    ]
    path = save(tmp_path, (head + lines(rows)).encode("cp932"))
    result = pca(path)
    assert result.variables == ["気温(℃)", "雨量(mm)"]
    np.testing.assert_allclose(result.mean, VALUES[:, :2].mean(axis=0))
    assert len(subjects(result, "flag-column", "info")) == 5
    assert subjects(result, "label-column") == ["年月日"]
    assert pca(path, columns=["気温(℃)", "気温(℃) 品質情報"]).mean.iloc[1] == pytest.approx(
        CODES[:, 0].mean()
    )


@pytest.mark.parametrize("spacer", ["", ",,,,,,\n"])
def test_one_element_at_several_stations(tmp_path, spacer):
    head = ",北山,北山,南浜,南浜,西谷,西谷\n年月" + ",気温" * 6 + f"\n{spacer}" + ",,品質情報" * 3 + "\n"
    rows = np.stack([VALUES, CODES], axis=2).reshape(-1, 6)
    found = read(tmp_path, head + lines([f"2040/{i + 1}", *row] for i, row in enumerate(rows)))
    assert (found.names, found.values.tolist()) == (["北山", "南浜", "西谷"], VALUES.tolist())


@pytest.mark.parametrize(
    ("header", "n_flags"),
    [
        ("temp,temp_flag,salt,salt_flag,depth,depth_flag", 3),
        ("TA_F,TA_F_QC,VPD_F,VPD_F_QC,WS,WS_QC", 3),
        ("temp (°C),Temp Flag,salt (psu),Salt Flag,depth,DepthFlag", 3),
        ("temp,flag,salt,flag,depth,flag", 3),
        ("temp,Quality,salt,Quality,depth,Quality", 3),
        ("temperature,t_qc,salinity,s_qc,pressure,p_qc", 3),
        ("TG,Q_TG,RR,Q_RR,SS,Q_SS", 3),
        ("temp,qc_temp,salt,qc_salt,depth,qc_depth", 3),
        ("temp,temp_status,salt,salt_status,depth,depth_status", 3),
        ("temp,temp_qc,salt,age,depth,size", 1),
        ("acid,quality,sugar,age,alcohol,size", 0),
        ("sleep,sleep_quality,stress,age,steps,size", 0),
        ("pay,churn_flag,tenure,owner_flag,spend,status", 0),
        ("price,build_quality,weight,sound_quality,size,image_quality", 0),
    ],
)
def test_a_flag_accompanies_a_measurement(tmp_path, header, n_flags):
    table = np.stack([VALUES, CODES], axis=2).reshape(-1, 6)
    path = save(tmp_path, header + "\n" + lines(table))
    # A file's reader and pandas number the names that repeat in different ways.
    assert len(set(header.split(","))) == 6 or len(subjects(pca(path), "flag-column")) == n_flags
    result = pca(pd.read_csv(path))
    assert len(subjects(result, "flag-column")) == n_flags
    np.testing.assert_allclose(result.mean, np.delete(table, [1, 3, 5][:n_flags], axis=1).mean(axis=0))


@pytest.mark.slow
@pytest.mark.parametrize(("corner", "repeats"), [("unit,geo\\time", 8), ("freq,unit,geo\\TIME_PERIOD", 1)])
def test_status_letters_are_part_of_eurostats_format(tmp_path, small_blocks, corner, repeats):
    expected = np.tile(VALUES, (repeats, 1))
    rows = [[f"A,R{i}", f"{a} s", f"{b} bep", f"{c} "] for i, (a, b, c) in enumerate(expected)]
    rows[5][3], expected[5, 2] = ": c", np.nan
    content = lines([[corner, "2030 ", "2031 ", "2032 "], *rows], "\t")
    found = read(tmp_path, content)
    assert found.names == ["2030", "2031", "2032"]
    np.testing.assert_array_equal(found.values, expected)
    facts = read_table(save(tmp_path, content)).notes[0].message.values["facts"]
    assert [fact.values["letters"] for fact in facts if "letters" in fact.values] == [["bep", "c", "s"]]


@pytest.mark.parametrize(("n_lettered", "columns"), [(1, [1]), (9, [0, 1]), (14, [1])])
def test_elsewhere_such_letters_are_refused(tmp_path, n_lettered, columns):
    rows = [
        [f"r{i}", *(f"{v} p" if i < n_lettered and k in columns else v for k, v in enumerate(row))]
        for i, row in enumerate(VALUES)
    ]
    with refused("files.not_a_number", value=rows[0][1 + columns[0]]):
        pca(save(tmp_path, lines([["geo", "a", "b", "c"], *rows])))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "is_warned"),
    [
        ([f"{v}ab" for v in VALUES[:, 0]], True),
        ([f"{v}*" for v in VALUES[:, 0]], True),
        ([f"{100 + 7 * k} widgets" for k in range(14)], True),
        (["3A", "3B"] * 7, False),
        (["3 A", "3 B"] * 7, False),
        ([f"{1000 + 37 * k}C" for k in range(14)], False),
        (["11", "12", "13"] + ["12b"] * 11, True),
        ([f"{k % 12 + 1} pm" for k in range(14)], False),
        ([f"{k + 10}th" for k in range(14)], False),
        ([f"{k + 1}.3.2040" for k in range(14)], False),
        ([f"{k + 1} Jan" for k in range(14)], False),
    ],
)
def test_a_column_of_marked_numbers_is_left_out_with_a_warning(tmp_path, cells, is_warned):
    rows = [[f"r{i}", *row, cell] for i, (row, cell) in enumerate(zip(VALUES, cells, strict=True))]
    path = save(tmp_path, lines([["name", "a", "b", "c", "d"], *rows]))
    table = read_table(path)
    assert subjects(pca(table), "non-numeric-column", "warning") == ["d"] * is_warned
    assert not subjects(pca(table, exclude="d"), "non-numeric-column")


@pytest.mark.parametrize(
    ("parts", "is_variable"),
    [
        ([[4, 9, 2, 7, 7, 1, 8, 3], [1, 2, 3, 4]], True),
        ([[1, 2, 3, 4], [4, 9, 2, 7, 7, 1, 8, 3]], True),
        ([[1, 2, 3, 4, 5], [1, 2]], False),
        ([[1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11]], False),
        ([[1, 2, 3], [4, 5, 6], [7, 8]], False),
    ],
)
def test_a_counter_is_judged_on_all_the_files(tmp_path, parts, is_variable):
    paths = [
        save(tmp_path, lines([["n", "a", "b"], *([n, *VALUES[n, :2]] for n in part)]), f"{k}.csv")
        for k, part in enumerate(parts)
    ]
    result = pca(paths)
    assert result.variables == ["n"] * is_variable + ["a", "b"]
    assert result.scores.index.name == (None if is_variable else "n")


def test_one_short_file_of_float32_hides_no_component(tmp_path):
    table = pd.DataFrame(RNG.normal(size=(300, 2)) * [50, 1e-3] + [0, 65536], columns=["a", "b"])
    table[:295].to_parquet(tmp_path / "0.parquet")
    table[295:].astype("f4").to_parquet(tmp_path / "1.parquet")
    stored = np.r_[table[:295], table[295:].astype("f4")]
    result = pca([tmp_path / "0.parquet", tmp_path / "1.parquet"])
    np.testing.assert_allclose(result.eigenvalues, np.linalg.eigvalsh(np.cov(stored.T))[::-1], rtol=1e-6)


@pytest.mark.parametrize(
    ("form", "is_warned"),
    [
        ("2500000000000.{:02d}", True),
        ("1.000000000000000000{:02d}", True),
        ("2500000000{:02d}", False),
        ("0.1234567890123{:.0s}", False),
        ("35.68{:02d}123456789", False),
    ],
)
@pytest.mark.parametrize("stored", [False, True])
def test_digits_that_a_float_cannot_hold(tmp_path, form, is_warned, stored):
    cells = [form.format(str(k) if "s" in form else k * k % 89) for k in range(14)]
    path = save(tmp_path, lines([["a", "b", "c"], *zip(*VALUES.T[:2], cells, strict=True)]))
    if stored:
        pd.read_csv(path, converters={"c": Decimal}).to_parquet(path)
    assert ("c" in subjects(pca(path), "low-precision", "warning")) == is_warned


@pytest.mark.parametrize(
    ("name", "cells", "is_warned"),
    [
        ("dose", 1800 - 4.5 * np.arange(14), False),
        ("elapsed", 15 * np.arange(14) + RNG.uniform(0, 0.2, 14).round(2), True),
        (None, 880_000 + np.cumsum(RNG.integers(-100, 5000, 14)), True),
        ("mass", np.sort(VALUES[:, 0]), False),
        (None, RNG.integers(10**5, 10**7, 14), False),
    ],
)
def test_a_leading_axis_or_serial_number_is_left_out(tmp_path, name, cells, is_warned):
    content = lines([[name, "a", "b"]] * bool(name) + list(zip(cells, *VALUES.T[:2], strict=True)))
    assert subjects(pca(save(tmp_path, content)), "id-like-column", "warning") == [name or "x1"] * is_warned
