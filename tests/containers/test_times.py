"""Labels that are times are read as such, however people write them."""

import datetime

import numpy as np
import pandas as pd
import pytest

from eigenlens._read.containers.times import in_order, times_of

DAYS = pd.date_range("2019-12-20", periods=30)
MONTHS = pd.date_range("2019-01", periods=30, freq="MS")
QUARTERS = pd.date_range("2019-01", periods=30, freq="QS")
YEARS = pd.date_range("1990", periods=30, freq="YS")
HOURS = pd.date_range("2019-12-31", periods=30, freq="h")


@pytest.mark.parametrize(
    ("times", "write"),
    [
        (DAYS, lambda t: t),
        (DAYS, lambda t: t.date()),
        (DAYS, lambda t: f"{t.year}/{t.month}/{t.day}"),
        (DAYS, lambda t: f"{t.year}年{t.month}月{t.day}日"),
        (DAYS, lambda t: f"{t:%d.%m.%Y}"),
        (DAYS, lambda t: f"{t:%m/%d/%Y}"),
        (DAYS, lambda t: f"{t:%b %d, %Y}"),
        (DAYS, lambda t: int(f"{t:%Y%m%d}")),
        (MONTHS, lambda t: f"{t:%m/%d/%Y}"),
        (MONTHS, lambda t: f"{t:%d/%m/%Y}"),
        (MONTHS, lambda t: f"{t:%Y-%m}"),
        (MONTHS, lambda t: f"{t:%YM%m}"),
        (MONTHS, lambda t: f"{t:%Y%m}"),
        (MONTHS, lambda t: f"{t:%B %Y}"),
        (MONTHS, lambda t: f"令和{t.year - 2018 if t.year > 2019 else '元'}年{t.month}月"),
        (QUARTERS, lambda t: t.to_period("Q")),
        (YEARS, lambda t: float(t.year)),
        (YEARS, lambda t: f"{t.year}年度"),
        (HOURS, lambda t: f"{t:%Y-%m-%dT%H:%M:%S}+09:00"),
    ],
)
def test_ways_to_write_a_time(times, write):
    np.testing.assert_array_equal(times_of([write(time) for time in times]), times.to_numpy())


def test_pandas_indexes_keep_their_own_clock():
    zone = datetime.timezone(datetime.timedelta(hours=9))
    np.testing.assert_array_equal(times_of(HOURS.tz_localize(zone)), HOURS.to_numpy())
    np.testing.assert_array_equal(times_of(MONTHS.to_period()), MONTHS.to_numpy())


def test_a_total_among_times_is_no_time():
    times = times_of([*map(str, range(2001, 2009)), "Total"])
    assert np.isnat(times).tolist() == [False] * 8 + [True]
    assert in_order(times)
    assert in_order(times[::-1])
    assert not in_order(np.roll(times, 4))


@pytest.mark.parametrize(
    "labels",
    [
        range(2000, 2030),
        list("abcdef"),
        [f"S{2000 + i}" for i in range(30)],
        [2010, 1995, 2003, 1999, 2020],
        list(range(201001, 201031)),
        pd.Index(range(2001, 2031), name="出席番号"),
        pd.MultiIndex.from_product([YEARS, ["a", "b"]]),
        [],
    ],
)
def test_other_labels_are_not_times(labels):
    assert times_of(labels) is None
