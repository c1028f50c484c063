"""Spectra, fields and rows in time. Expected numbers come from NumPy's SVD and from ``outliers``."""

from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from drawn import dot_sets, lines, small_print
from oracles import assert_close, correlated
from refusals import refused

from eigenlens import load, outliers, pca, plot, rotate
from eigenlens._stats.ordering import has_timed_rows
from eigenlens._text import say
from eigenlens.plot._rendering import drawn_for

DAYS = pd.date_range("2031-03-01", periods=120)


def named(names, n=12):
    return pd.DataFrame(np.random.default_rng(0).standard_normal((n, len(names))), columns=names)


def leading_axis(table):
    x = np.asarray(table, float)
    axis = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)[2][0]
    return axis * np.sign(axis.sum())


def ticks(ax):
    ax.figure.draw_without_rendering()
    return [label.get_text() for label in ax.get_xticklabels()]


def test_a_profile_stands_against_its_wavelengths_in_any_order_of_the_columns():
    table = named([f"{length}nm" for length in (430, 400, 450, 410, 440, 420)])
    ax = plot.profile(pca(table), components=1)
    assert_close(ax.lines[0].get_xdata(), range(400, 460, 10))
    assert_close(ax.lines[0].get_ydata(), leading_axis(table[sorted(table)]))
    assert ax.get_xlabel() == "nm"


def test_falling_wavenumbers_keep_their_direction_and_a_missing_band_breaks_the_line():
    ax = plot.profile(pca(named([*range(3000, 2960, -4), *range(2000, 1960, -4)]), 1))
    assert ax.xaxis_inverted()
    assert np.flatnonzero(np.isnan(ax.lines[0].get_ydata())).tolist() == [10]


def test_a_profile_of_a_few_words_names_them(measured):
    assert ticks(plot.profile(pca(measured))) == list(measured)


def test_the_profile_of_a_rotation_gives_its_scores(measured):
    rotation = rotate(pca(measured, 2, scale=True), "promax")
    weights = np.column_stack([line.get_ydata() for line in plot.profile(rotation).lines[:2]])
    assert_close((measured - measured.mean()) / measured.std() @ weights, rotation.scores)


def test_pixels_keep_their_places_when_some_columns_are_left_out():
    table = named(list("abcdef"))
    picture = plot.images(pca(table, exclude="b"), (2, 3)).axes[0].images[0].get_array()
    assert picture.mask.tolist() == [[False, True, False], [False] * 3]
    assert_close(picture.compressed(), leading_axis(table.drop(columns="b")))


@pytest.mark.parametrize("form", ["result", "turned", "saved", "uneven"])
def test_a_field_is_a_map_with_north_up_and_blank_land(form, tmp_path):
    xr = pytest.importorskip("xarray")
    cells = np.random.default_rng(0).standard_normal((30, 3, 4))
    cells[:, 0, 1] = np.nan
    coordinates = {"lat": [20.0, 10, -5 if form == "uneven" else 0], "lon": [100.0, 110, 120, 130]}
    field = xr.DataArray(cells, coordinates, ("time", "lat", "lon"))
    result = pca(field.transpose("time", "lon", "lat") if form == "turned" else field, 1)
    if form == "saved":
        result.save(tmp_path / "sea.json")
        result = load(tmp_path / "sea.json")
    ax = plot.images(result).axes[0]
    expected = np.insert(leading_axis(np.delete(cells.reshape(30, 12), 1, axis=1)), 1, 0).reshape(3, 4)[::-1]
    picture = ax.images[0].get_array()
    assert np.argwhere(picture.mask).tolist() == [[2, 1]]
    assert_close(picture.filled(0), expected)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xlim(), ax.get_ylim()[1]) == (
        "lon",
        "lat",
        (95, 135),
        25,
    )


@pytest.mark.parametrize(
    ("shape", "key", "values"),
    [
        (None, "plot.needs_shape", {"example": "(3, 4)"}),
        ((5, 2), "plot.wrong_shape", {"cells": 10, "p": 12}),
        (12, "plot.two_sides", {}),
        ((3, -4), "fit.whole_number", {}),
    ],
)
def test_a_picture_needs_its_shape(shape, key, values):
    with refused(key, **values):
        plot.images(pca(correlated(20, 12)), shape)


@pytest.mark.parametrize("form", ["frame", "file", "shuffled"])
def test_a_series_stands_against_its_dates(form, tmp_path):
    table = pd.DataFrame(correlated(120, 3), DAYS, list("abc")).rename_axis("day")
    data = table.sample(frac=1, random_state=0) if form == "shuffled" else table
    if form == "file":
        table.to_csv(data := tmp_path / "days.csv", date_format="%Y/%m/%d")
    result = pca(data, 1)
    ax = plot.series(result)
    assert (ax.lines[0].get_xdata() == DAYS).all()
    assert_close(ax.lines[0].get_ydata(), (table - table.mean()) @ leading_axis(table))
    assert "2031-05" in ticks(ax)
    assert has_timed_rows(result._fit) == (form != "shuffled")


def test_positions_and_repeated_dates_are_no_time_axis():
    for result, places in (
        (pca(correlated(2100, 2), exclude_rows=range(1900)), range(1900, 2100)),
        (pca(pd.DataFrame(correlated(200, 2), DAYS[:20].repeat(10))), range(1, 201)),
    ):
        assert_close(plot.series(result).lines[0].get_xdata(), places)


@pytest.mark.slow
def test_a_long_series_keeps_every_spike_whatever_the_batches():
    table = pd.DataFrame(correlated(70_000, 3), columns=list("abc"))
    table.iloc[[5, 31_234, 69_999]] *= 40
    whole, parted = (plot.series(pca(data, 1)) for data in (table, dd.from_pandas(table, npartitions=3)))
    x, y = whole.lines[0].get_xydata().T
    assert {5, 31_234, 69_999} <= set(x)
    assert len(x) < 8000
    assert_close(y, ((table - table.mean()) @ leading_axis(table)).to_numpy()[x.astype(int)])
    assert_close(parted.lines[0].get_xydata(), whole.lines[0].get_xydata())
    assert say("plot.extremes", n=70_000) in small_print(whole)


@pytest.mark.parametrize("new", [False, True])
def test_a_control_chart_is_the_table_of_outliers(new):
    table = pd.DataFrame(correlated(120, 5), DAYS)
    table.iloc[90, 0], table.iloc[100, 1] = 50, np.nan
    arguments = (pca(table[:80], 2).model, table[80:]) if new else (pca(table, 2),)
    figure, judged = plot.control(*arguments, level=0.95), outliers(*arguments, level=0.95)
    for ax, name, limit in zip(figure.axes, ("t2", "q"), (judged.t2_limit, judged.q_limit), strict=True):
        values = judged.table[name]
        np.testing.assert_allclose(ax.lines[0].get_ydata(), values)
        assert lines(ax, linestyle="--")[0][0, 1] == limit
        assert_close(dot_sets(ax)[0][:, 1], values[values > limit])
    count, n = judged.table["flagged"].sum(), len(judged.table) - 1
    assert say("plot.flagged", count=count, n=n, chance=(1 - 0.95) * n) in small_print(ax)
    assert say("plot.not_judged", n=1) in small_print(ax)


def test_without_a_residual_the_chart_has_one_panel(result):
    figure = plot.control(result)
    assert len(figure.axes) == 1
    assert say("plot.no_residual") in small_print(figure.axes[0])


@pytest.mark.parametrize(
    "span", ["40s", "30min", "11h", "47h", "6D", "13D", "44D", "80D", "200D", "900D", "9000D"]
)
def test_dates_on_the_axis_stay_apart(span):
    """On a page, where the chart is narrowest."""
    times = pd.Timestamp("2031-01-24") + pd.Timedelta(span) * np.linspace(0, 1, 41)
    with drawn_for("page"):
        ax = plot.series(pca(pd.DataFrame(correlated(41, 2), times), 1))
        labels = ax.get_xticklabels()
        names, boxes = [each.get_text() for each in labels], [each.get_window_extent() for each in labels]
    assert len(set(names)) == len(names) >= 2
    assert all(left.x1 + 3 < right.x0 for left, right in pairwise(boxes))


def test_a_supplementary_row_is_marked_on_each_line_of_a_series():
    result = pca(pd.DataFrame(correlated(9, 3), DAYS[:9]), 2, supplementary_rows=[DAYS[4]])
    ax = plot.series(result)
    marks = [line for line in ax.lines if line.get_markerfacecolor() == "white"]
    assert_close([mark.get_ydata()[0] for mark in marks], [line.get_ydata()[4] for line in ax.lines[:2]])
