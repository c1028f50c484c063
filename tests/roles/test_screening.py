"""Totals, missing-value codes and counters are pointed out; clean tables of many kinds are left alone."""

import numpy as np
import pytest

from eigenlens._roles.suspects import screen
from eigenlens._roles.total_columns import total_columns


def found(values, names=None, labels=None, others=(), sample=slice(None)):
    values = np.asarray(values, float)
    names = names or [f"v{k}" for k in range(values.shape[1])]
    fitted = values[~np.isnan(values).any(axis=1)]
    labels = labels or [str(row) for row in range(len(values[sample]))]
    notes = screen(names, values[sample], labels, others, len(fitted), fitted.mean(axis=0))
    assert all(note.level == "warning" for note in notes)
    return {note.code: note.subjects for note in notes}


def marks(n=30, p=4):
    return np.random.default_rng(0).normal(60, 10, (n, p)).round()


CLEAN = {
    "marks": lambda rng, shape: rng.normal(70, 15, shape).clip(0, 100).round(),
    "ranks": lambda rng, shape: rng.random(shape).argsort(axis=0) + 1,
    "five-point items": lambda rng, shape: rng.integers(1, 6, shape),
    "items around zero": lambda rng, shape: rng.integers(-2, 3, shape),
    "ten-point items": lambda rng, shape: rng.integers(1, 11, shape),
    "yes or no": lambda rng, shape: rng.integers(0, 2, shape) * 100,
    "years": lambda rng, shape: np.column_stack(
        [1990 + np.arange(shape[0]), rng.integers(1950, 2020, shape)]
    ),
    "rare counts": lambda rng, shape: rng.poisson(0.1, shape),
    "zero-inflated": lambda rng, shape: rng.poisson(200, shape) * (rng.random(shape) < 0.5),
    "skewed counts": lambda rng, shape: rng.lognormal(1, 1.5, shape).round(),
    "centred": lambda rng, shape: rng.normal(0, 30, shape).round(),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CLEAN)
def test_clean_tables_give_no_warning(kind):
    rng = np.random.default_rng(0)
    for shape in [(6, 4), (10, 3), (20, 5), (47, 12), (500, 8), (12, 300)] * 8:
        assert found(CLEAN[kind](rng, shape)) == {}, shape


@pytest.mark.parametrize(
    "label",
    ["合計", "合　計", "全国", "00_全国", "クラス平均", "Total", "Grand total", "TOTAL (all)", "Mean"],
)
def test_a_row_labelled_as_a_total(label):
    labels = [*map(str, range(29)), label]
    assert found(marks(), labels=labels) == {"total-row": (label,)}
    assert found(marks(), others=[np.array([None, *labels[1:]])]) == {"total-row": ("29",)}


@pytest.mark.parametrize("label", ["時計", "会計", "平均寿命", "Total Recall", "Summer", "Allen"])
def test_a_label_that_only_contains_such_a_word(label):
    assert found(marks(), labels=[*map(str, range(29)), label]) == {}


def test_a_grade_called_average_is_no_total():
    assert found(marks(), others=[np.array(["Good", "Average", "Poor"] * 10)]) == {}


def test_a_sum_of_the_other_rows_beside_rates_and_gaps():
    values = marks(8, 5)
    values[2, 1] = np.nan
    total = [*np.nansum(values[:, :4], axis=0), values[:, 4].mean()]
    assert found([total, *values]) == {"total-row": ("0",)}


@pytest.mark.parametrize("decimals", [1, 2, 15])
@pytest.mark.parametrize("first", [False, True])
def test_a_row_of_means_without_a_label(decimals, first):
    values = marks()
    values[3, 1] = np.nan
    means = np.nanmean(values, axis=0).round(decimals)
    assert found([means, *values] if first else [*values, means]) == {"total-row": ("0" if first else "30",)}


def test_the_centre_point_of_an_experiment_is_no_mean():
    corners = [[a, b, c] for a in (100, 200) for b in (20, 80) for c in (300, 500)]
    assert found([*corners, [150, 50, 400]]) == {}


@pytest.mark.slow
def test_an_ordinary_row_of_a_small_table_is_no_mean():
    rng = np.random.default_rng(0)
    for _ in range(500):
        n, p = rng.integers(5, 12), rng.integers(3, 7)
        values = 50 + rng.choice([2, 15]) * (rng.normal(size=(n, 1)) + 0.3 * rng.normal(size=(n, p)))
        assert found(values.round(rng.integers(2))) == {}


def test_the_mean_of_each_class():
    column = np.array([*map(str, range(1, 15)), "平均"] * 2)
    assert found(marks(), others=[column]) == {"total-row": ("14", "29")}


def test_a_sum_at_the_end_of_a_long_table():
    values = marks(50_000)
    sample = [*range(100), 50_000]
    assert found([*values, values.sum(axis=0)], labels=list(map(str, sample)), sample=sample) == {
        "total-row": ("50000",)
    }


@pytest.mark.parametrize("code", [-999, -200, -99.9, -9, -1, 999, 9999, 1e6])
def test_a_code_far_from_the_other_values(code):
    values = marks(100) / 2 + 20
    values[::20, 2] = code
    assert found(values) == {"missing-code": ("v2",)}


def test_codes_beside_a_wide_range_and_among_answers():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.integers(2, 2000, 100), rng.integers(1, 6, (100, 3))])
    values[:4] = [-200, 99, 98, 3]
    values[4] = [5, 98, 99, 3]
    values[5] = [5, 3, 99, 3]
    notes = screen(
        list("abcd"), values.astype(float), list(map(str, range(len(values)))), [], 100, values.mean(axis=0)
    )
    assert [note.subjects for note in notes] == [("a",), ("b", "c")]
    assert "na_values=-200" in notes[0].message


def test_counters_and_codes():
    rng = np.random.default_rng(0)
    counter, code = np.arange(1, 31), rng.permutation(900)[:30]
    values = np.column_stack(
        [np.delete(np.arange(31), 4), code, code // 100, counter, code, code + 0.5, code]
    )
    names = ["n", "学籍番号", "shop_id", "rank", "price index", "ID", "No. of rooms"]
    assert found(values, names) == {"id-like-column": ("n", "学籍番号", "shop_id")}


@pytest.mark.parametrize(
    "label", ["最高点", "最低", "標準偏差", "満点", "配点", "受験者数", "Median", "Std. Dev."]
)
def test_a_row_labelled_as_another_summary(label):
    assert found(marks(), labels=[label, *map(str, range(29))]) == {"total-row": (label,)}


def test_short_words_are_summaries_only_in_a_block_at_the_end():
    pupils = ["Max", "SD", *map(str, range(25))]
    assert found(marks(), labels=[*pupils, "Ann", "Bo", "Min"]) == {}
    assert found(marks(), labels=[*pupils, "Mean", "min", "max"]) == {"total-row": ("Mean", "min", "max")}


def test_a_code_recurs_across_columns_too():
    answers = np.random.default_rng(0).integers(1, 6, (200, 4))
    answers[50, 0] = 99
    assert found(answers) == {}
    answers[120, 2] = 99
    assert found(answers) == {"missing-code": ("v0", "v2")}


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("合計", lambda x: np.nansum(x, axis=1)),
        ("平均点", lambda x: np.nanmean(x, axis=1).round(1)),
        ("Average", lambda x: np.nanmean(x[:, 2:], axis=1).round()),
    ],
)
def test_a_column_that_sums_up_its_neighbours(name, make):
    values = marks()
    values[3, 2] = np.nan
    column = make(values)
    (note,) = total_columns([*"abcd", name], np.column_stack([values, column]))
    assert (note.code, note.level, note.subjects) == ("total-column", "info", (name,))
    assert not list(total_columns([*"abcd", name], np.column_stack([values, column[::-1]])))
