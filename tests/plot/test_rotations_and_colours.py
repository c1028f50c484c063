"""Rotated planes, colours from outside, and regions for means, held against NumPy and SciPy."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from drawn import all_text, dot_sets, legend, small_print
from oracles import assert_close, correlated
from refusals import refused
from scipy import stats

from eigenlens import pca, plot, rotate
from eigenlens._text import say

TABLE = pd.DataFrame(correlated(24, 3), [f"r{i}" for i in range(24)], list("abc")).rename_axis("name")
TEAMS = pd.Series(["x"] * 9 + ["y"] * 15, TABLE.index)


def hotelling_p_values(members, outline):
    """Of the hypothesis that the true mean is each point of the outline."""
    n, offsets = len(members), outline - members.mean(axis=0)
    t2 = n * (offsets @ np.linalg.inv(np.cov(members.T)) * offsets).sum(axis=1)
    return stats.f.sf(t2 * (n - 2) / (2 * (n - 1)), 2, n - 2)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["varimax", "promax"])
def test_rotated_arrows_are_the_weights_that_rebuild_each_variable(penguins, method):
    rotation = rotate(pca(penguins, 2, scale=True, supplementary=["body_mass_g", "species"]), method)
    numbers = penguins.select_dtypes("number")
    weights = np.linalg.lstsq(rotation.scores, (numbers - numbers.mean()) / numbers.std(), rcond=None)[0].T
    circle, bars = plot.circle(rotation), plot.loadings(rotation)
    tips = {text.get_text(): text.xy for text in circle.texts}
    assert_close([tips[name] for name in numbers], weights, 1e-8)
    assert_close([[bar.get_width() for bar in column] for column in bars.containers], weights.T, 1e-8)
    biplot = plot.biplot(rotation)
    assert_close(dot_sets(biplot)[0], rotation.scores)
    means = {text.get_text(): text.xy for text in biplot.texts}
    assert_close(means["Gentoo"], rotation.scores[penguins["species"] == "Gentoo"].mean())
    for ax, key in (circle, "circle_of_pattern"), (bars, "bars.pattern"), (biplot, "biplot_of_pattern"):
        assert (say(f"plot.{key}") in f"{small_print(ax)} {ax.get_xlabel()}") == (method == "promax")


@pytest.mark.parametrize(
    ("color", "source"),
    [
        (TEAMS[::-1], "frame"),
        (TEAMS.drop("r3")[::-1], "file"),
        (list(TEAMS), "file"),
        (TEAMS.drop("r3").to_numpy(), "frame"),
        (pl.Series(list(TEAMS)), "frame"),
        (TEAMS.astype("category"), "file"),
    ],
    ids=["series", "series-of-kept", "list", "array-of-kept", "polars", "categories"],
)
def test_colours_find_their_rows_when_one_is_excluded(color, source, tmp_path):
    TABLE.to_csv(tmp_path / "t.csv")
    result = pca(TABLE if source == "frame" else tmp_path / "t.csv", 2, exclude_rows="r3")
    ax = plot.scores(result, color=color)
    assert legend(ax) == ["x", "y"]
    assert_close(dot_sets(ax)[0], result.scores[:8])


def test_a_column_of_the_frame_is_not_matched_with_numbered_labels():
    table = TABLE.reset_index(drop=True).assign(id=range(23, -1, -1), team=list(TEAMS))
    result = pca(table, 2, labels="id")
    assert_close(dot_sets(plot.scores(result, color=table["team"]))[0], result.scores[:9])


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"color": list(TEAMS)[:-1]}, "sources.one_per_row"),
        ({"color": TABLE}, "sources.one_per_row"),
        ({"color": TEAMS.rename({"r0": "nobody"})}, "sources.partly_aligned"),
        ({"color": TEAMS, "ellipse": "means"}, "common.one_of"),
        ({"color": "a", "ellipse": "mean"}, "plot.mean_needs_groups"),
    ],
)
def test_colours_that_do_not_fit_are_refused(options, key):
    with refused(key):
        plot.scores(pca(TABLE), **options)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["column", "text", "vector"])
def test_dates_are_a_scale(form):
    days = pd.Series(pd.date_range("2031-01-01", periods=24, freq="MS"), TABLE.index).mask(
        TABLE.index == "r0"
    )
    table = TABLE.assign(day=days.dt.strftime("%Y/%m/%d") if form == "text" else days)
    ax = plot.scores(pca(table), color=days if form == "vector" else "day")
    assert legend(ax) == [say("plot.blank_group")]
    assert (np.diff(ax.collections[1].get_facecolor()[:, 1]) > 0).all()  # viridis grows ever greener
    assert "2032-01" in all_text(ax)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(3, 21, 2), (9000, 6000, 2)])
def test_the_ellipse_of_a_mean_is_hotellings_region_of_all_the_rows(sizes):
    teams = np.repeat([0, 1, 2], sizes)
    result = pca(correlated(len(teams), 3), 2)
    ax = plot.scores(result, color=teams, ellipse="mean")
    for team, outline in zip((0, 1), ax.patches, strict=True):
        p_values = hotelling_p_values(result.scores.to_numpy()[teams == team], outline.get_xy())
        assert_close(p_values, np.full(len(p_values), 0.05), 1e-6)
    assert say("plot.too_few_for_ellipse", n=3) in small_print(ax)


def test_ellipses_can_be_left_out():
    assert not plot.scores(pca(TABLE), color=TEAMS, ellipse=None).patches


def test_the_size_of_sampling_weights_does_not_shrink_a_region():
    weighted, plain = pca(TABLE, weights=np.full(24, 500), weight_kind="sampling"), pca(TABLE)
    assert_close(
        *(plot.scores(each, color=TEAMS, ellipse="mean").patches[0].get_xy() for each in (weighted, plain))
    )


def test_a_tuple_names_a_column_of_a_frame_with_two_levels():
    table = TABLE.assign(team=TEAMS).set_axis(pd.MultiIndex.from_product([["p", "q"], ["u", "v"]]), axis=1)
    assert legend(plot.scores(pca(table), color=("q", "v"))) == ["x", "y"]
