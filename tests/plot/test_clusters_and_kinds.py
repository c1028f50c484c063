"""What the figures draw of clusters, categories, curves, and rows outside the fit."""

import numpy as np
import pandas as pd
import pytest
from drawn import arrows, legend, lines, small_print, words
from matplotlib.colors import to_hex
from oracles import assert_close, correlated
from refusals import refused
from said import said
from scipy.cluster import hierarchy

from eigenlens import cluster, pca, plot, rotate
from eigenlens._text import say
from eigenlens.plot._curves import curves
from eigenlens.plot._rendering import to_svg

pytestmark = pytest.mark.slow


def test_the_dendrogram_is_scipys_ward_tree_in_the_colours_of_the_score_plot(measured):
    result = pca(measured[::12].rename(index="bird {}".format), 2, scale=True)
    clusters = cluster(result, 3)
    ax = plot.dendrogram(clusters)
    heights = [bracket[1, 0] for bracket in ax.collections[0].get_segments()]
    assert_close(sorted(heights), hierarchy.ward(result.scores)[:, 2])
    groups = plot.scores(result, color=clusters.labels).get_legend().legend_handles
    names = np.array([label.get_text() for label in ax.get_yticklabels()])
    for number, (tips, group) in enumerate(zip(ax.lines, groups, strict=False), 1):
        assert set(names[tips.get_ydata()]) == set(clusters.labels.index[clusters.labels == number])
        assert to_hex(tips.get_color()) == to_hex(group.get_color())


@pytest.mark.parametrize("count", [1, 14])
def test_a_long_table_gets_a_dendrogram_of_groups(count):
    ax = plot.dendrogram(cluster(pca(correlated(300, 3), 2), count))
    assert sum(float(label.get_text()[:-1]) for label in ax.get_yticklabels()) == pytest.approx(100, abs=1)
    assert (say("plot.cut") in legend(ax)) == (count > 1)


def test_a_dendrogram_needs_clusters(result):
    with refused("clusters.needs_clusters"):
        plot.dendrogram(result)


@pytest.mark.parametrize("method", [None, "promax"])
def test_a_fitted_category_stands_at_the_mean_of_its_rows(penguins, method):
    table = penguins.dropna()
    weights = 1 + np.arange(len(table)) % 3
    result = pca(table, 3, mixed=True, weights=weights)
    shown = rotate(result, method) if method else result
    scores = shown.scores.iloc[:, :2].loc[table.index.repeat(weights)]
    columns = table.select_dtypes(exclude="number").loc[scores.index]
    means = pd.concat([scores.groupby(cells.to_numpy()).mean() for _, cells in columns.items()])
    (drawn,) = lines(plot.scores(shown), marker="s")
    assert_close(drawn[drawn[:, 0].argsort()], means.sort_values(means.columns[0]), 1e-8)


def test_categories_alone_get_no_arrows(penguins):
    result = pca(penguins[["species", "island"]], mixed=True)
    for ax in plot.circle(result), plot.biplot(result):
        assert len(arrows(ax)) == 0
        assert {"Gentoo", "Dream"} <= set(words(ax))


def test_curves_are_drawn_as_typed_and_as_prepared():
    table = pd.DataFrame(correlated(9, 12) + 5, columns=range(400, 520, 10))
    before, after = (np.array(lines(ax)) for ax in curves(pca(table, 2, prepare=["snv"])).axes)
    assert_close(before[0, :, 0], table.columns)
    assert_close(before[:, :, 1], table)
    assert_close(after[:, :, 1], ((table.T - table.T.mean()) / table.T.std()).T)


def test_polychoric_loadings_are_said_to_be_latent():
    result = pca(np.digitize(correlated(90, 4), [-1, 0, 1]), 2, polychoric=True)
    for draw in plot.loadings, plot.circle, plot.biplot:
        assert say("plot.latent") in small_print(draw(result))


def test_rows_set_aside_are_not_called_supplementary():
    table = np.vstack([correlated(60, 3), 40 + correlated(4, 3)])
    result = pca(table, 2, robust=True, supplementary_rows=[0])
    ax = plot.scores(result)
    assert legend(ax) == [say("plot.supplementary_rows"), say("plot.rows_set_aside")]
    assert len(lines(ax, marker="D")[0]) == 1
    assert (aside := len(lines(ax, marker="X")[0])) >= 4
    assert say("plot.set_aside_not_drawn", n=aside) in small_print(plot.projection(result))
    assert say("plot.new_limit", percent=99) in legend(plot.outliers(result))
    assert say("plot.limit_of_set_aside", percent=99) in legend(
        plot.control(pca(table, 2, robust=True)).axes[-1]
    )


def test_the_small_print_counts_the_rows_that_a_gap_keeps_out():
    table = np.where(np.eye(80, 3), np.nan, correlated(80, 3))
    assert say("plot.not_judged", n=3) in small_print(plot.scores(pca(table, missing="pairwise")))


def test_a_recommended_component_lies_above_a_line_of_the_scree_plot():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(200, 2)) @ [[1, 1, 1, 1, 1, 1], [0.4, 0.4, 0.4, -0.4, -0.4, -0.4]]
    result = pca(factors + 0.35 * rng.normal(size=(200, 6)), "auto", scale=True)
    ax = plot.scree(result)
    parallel, nest = (line.get_ydata() for line in ax.lines[-2:])
    assert len(result.eigenvalues) == 2
    assert nest[1] < result.eigenvalues.iloc[1] < parallel[1]


def test_a_control_chart_names_the_row_past_the_limit():
    model = pca(correlated(80, 3), 1).model
    new = pd.DataFrame(correlated(80, 3)[:50], [f"lot {i}" for i in range(50)], list(model.variables))
    new.loc["lot 17"] += [9, -9, 9]
    chart = plot.control(model, new).axes[-1]
    assert "lot 17" in words(chart)
    assert chart.get_xticklabels()[-1].get_text() == "lot 49"


def test_the_line_of_nest_is_not_said_to_decide_where_more_pass_it_than_are_kept():
    """Of three planted components, the third carries 0.02% of the variance."""
    rng = np.random.default_rng(0)
    table = rng.normal(size=(60, 3)) * [100, 15, 1.5] @ np.linalg.qr(rng.normal(size=(30, 3)))[0].T
    result = pca(table + 0.3 * rng.normal(size=table.shape), n_components=2)
    told = said(to_svg, plot.scree, result, prefix="a")
    assert told["plot.nest_passes_more"] == {"passed": 3, "k": 2}
    assert told.lacks("plot.nest_decides")
    assert "plot.nest_meaning" in told


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"n_components": 2}, ["count"]), ({"variance": 0.9}, ["variance"]), ({}, [])],
)
def test_a_recommendation_under_the_scree_plot_follows_the_users_own_choice(options, expected):
    result = pca(np.random.default_rng(0).normal(size=(60, 4)), **options)
    told = said(to_svg, plot.scree, result, prefix="a")
    assert "plot.none_recommended" in told
    assert [by for by in ("count", "variance") if f"summary.count.by_{by}" in told] == expected


def test_kept_components_under_the_line_of_chance_are_explained():
    ax = plot.scree(pca(np.random.default_rng(0).normal(size=(60, 4)), 2))
    assert say("plot.none_recommended") in small_print(ax)


def test_every_kept_component_has_a_profile():
    assert len(legend(plot.profile(pca(correlated(30, 8)).first(5)))) == 5
