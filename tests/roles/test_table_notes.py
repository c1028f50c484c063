"""Notes about the table as a whole speak where they should, and keep quiet on clean tables of many kinds."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import correlated
from taken_tables import taken

from eigenlens import pca

NAMES = list("abcdef")
ROWS = pd.DataFrame(correlated(80, 6), columns=NAMES)


def codes(data, **options):
    return {note.code for note in pca(data, **options).notes}


def with_gap(matrix):
    matrix = matrix.copy()
    matrix.iloc[4, 1] = np.nan
    return matrix


@pytest.mark.parametrize(
    "matrix",
    [
        ROWS.cov(),
        (ROWS * [1, 1e3, 1, 1e-3, 1, 1]).cov(),
        pd.DataFrame(ROWS.corr().round(2).to_numpy()),
        ROWS.corr().add_prefix("cor.").assign(n=80),
        ROWS.corr().where(np.tri(6, dtype=bool)),
        with_gap(ROWS.corr().round(3)).reset_index(drop=True),
        ROWS.corr().assign(mean=ROWS.mean(), sd=ROWS.std()),
        pl.from_pandas(ROWS.corr()),
        pd.DataFrame(np.corrcoef(correlated(600, 500).T)),
    ],
)
def test_a_matrix_that_is_given_as_data(matrix):
    names, cells = taken(matrix).matrix
    assert cells.shape == (len(names), len(names)) == (len(matrix), len(matrix))
    assert not taken(matrix, as_is=True).is_matrix


def test_a_matrix_in_a_file_and_one_that_lost_a_column(tmp_path):
    ROWS.corr().assign(sd=ROWS.std()).to_csv(tmp_path / "r.csv")
    for result, matrix in [
        (pca(tmp_path / "r.csv"), ROWS.corr()),
        (pca(ROWS.cov(), exclude="c"), ROWS.drop(columns="c").cov()),
    ]:
        np.testing.assert_allclose(result.eigenvalues, np.linalg.eigvalsh(matrix)[::-1])
        assert "looks-like-matrix" in {note.code for note in result.notes}
    assert pca(ROWS.cov().to_numpy()).n_rows == 6


def test_ordinary_square_tables_are_no_matrices():
    rng = np.random.default_rng(0)
    for p in [3, 4, 5, 8, 20] * 6:
        points = rng.standard_normal((p, 2))
        tables = [
            rng.normal(60, 10, (p, p)).round(),
            rng.normal(100, 0.2, (p, p)).round(2),
            rng.random((p, p)),
            np.linalg.norm(points - points[:, None], axis=2),  # distances
            rng.poisson(3, (p, p)) + 50 * np.eye(p),  # a confusion matrix
        ]
        assert not any(taken(pd.DataFrame(table)).is_matrix for table in tables)


def share_called_skewed(draw, n):
    table = pd.DataFrame(draw(np.random.default_rng(n), (n, 100))).add_prefix("v")
    found = [note.subjects for note in pca(table, 2).notes if note.code == "skewed-column"]
    return sum(map(len, found)) / 100


@pytest.mark.slow
@pytest.mark.parametrize("n", [30, 100, 1000])
def test_skewed_columns_are_told_from_ordinary_ones(n):
    assert share_called_skewed(lambda rng, shape: rng.lognormal(0, 2.5, shape), n) >= 0.75
    for ordinary in (
        lambda rng, shape: rng.normal(60, 10, shape),
        lambda rng, shape: rng.integers(1, 6, shape),
        lambda rng, shape: rng.poisson(0.1, shape),
        lambda rng, shape: rng.gamma(6, 1, shape),
        lambda rng, shape: rng.standard_t(2, shape),
    ):
        assert share_called_skewed(ordinary, n) <= 0.02


def test_the_remedy_for_skew_suits_the_column_and_ends_the_note():
    sizes = np.exp(2.5 * ROWS / ROWS.std())
    (note,) = (note for note in pca(sizes.round()).notes if note.code == "skewed-column")
    assert list(note.remedies[0].changes) == ["log1p"]
    assert "skewed-column" not in codes(sizes.round(), log1p=True)
    assert "skewed-column" not in codes(sizes, log=True)


def series(seed, n, memory):
    x = np.random.default_rng(seed).standard_normal((n, 4))
    for row in range(1, n):
        x[row] += memory * x[row - 1]
    return pd.DataFrame(x, pd.date_range("2001", periods=n, freq="MS"), NAMES[:4])


@pytest.mark.slow
@pytest.mark.parametrize("n", [30, 200])
def test_serial_rows_are_told_from_independent_ones(n):
    assert sum("serial-rows" in codes(series(seed, n, 0.85)) for seed in range(40)) >= 38
    assert sum("serial-rows" in codes(series(seed, n, 0)) for seed in range(40)) <= 1


def test_only_time_makes_rows_serial(tmp_path):
    table = series(0, 60, 0.9)
    table.rename_axis("年月").to_csv(tmp_path / "t.csv", date_format="%Y年%m月")
    for dated in tmp_path / "t.csv", table[::-1], table.reset_index(), table.set_axis(range(1960, 2020)):
        assert "serial-rows" in codes(dated)
    for undated in table.reset_index(drop=True), series(0, 60, 0).sort_values("a"):
        assert "serial-rows" not in codes(undated)


@pytest.mark.parametrize(
    ("name", "axis"),
    [
        ("shift", np.arange(80) * -2.5 + 700),
        ("Time", np.arange(80) * 30 + np.random.default_rng(0).normal(0, 0.2, 80)),
        ("day", np.arange(80)),
        ("serial", 3_000_000 + np.cumsum(np.random.default_rng(0).integers(-500, 9000, 80))),
    ],
)
def test_a_leading_axis_in_a_frame(name, axis):
    table = pd.concat([pd.Series(axis, name=name), ROWS], axis=1)
    assert taken(table).names("variable") == NAMES
    assert taken(table.set_axis(range(7), axis=1)).names("variable") == list("123456")


def test_a_table_that_is_sorted_by_its_first_column_has_no_axis():
    rng = np.random.default_rng(0)
    for n in [8, 12, 20, 47, 300] * 8:
        for values in rng.normal(60, 10, (n, 3)), rng.lognormal(14, 1, (n, 3)).round():
            table = pd.DataFrame(values).sort_values(0)
            assert not taken(table).notes + taken(table.add_prefix("v")).notes


@pytest.mark.parametrize("n", [12, 40, 300])
def test_a_rank_by_the_other_columns_is_told_from_another_rank(n):
    rng, false_notes = np.random.default_rng(n), 0
    for _ in range(20):
        ability = rng.normal(60, 10, (n, 1))
        marks = pd.DataFrame((ability + rng.normal(0, 8, (n, 5))).round(), columns=NAMES[:5])
        own = marks.sum(axis=1).rank(ascending=False, method="min")
        assert taken(marks.assign(順位=own)).names("total") == ["順位"]
        last_year = pd.Series(ability[:, 0] + rng.normal(0, 8, n)).rank(ascending=False)
        false_notes += len(taken(marks.assign(rank=last_year)).names("total"))
        false_notes += len(taken(marks.rank(ascending=False).add_prefix("rank_")).names("total"))
    assert false_notes == 0
