"""Every source, shape and size gets its figures, or a reason."""

import re

import dask.dataframe as dd
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from drawn import FIGURES, dot_sets, legend, small_print, words
from oracles import assert_close, correlated
from refusals import offered, refused
from scipy import sparse

from eigenlens import InputError, pca, plot
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.drawn.focus import choose_axes, choose_row
from eigenlens._views.drawn.histogram import Histogram
from eigenlens.plot._rendering import to_svg

PLANES = {"scores", "circle", "biplot"}
GAPPY = pd.DataFrame(correlated(40, 3)).assign(fee=5.0).mask(np.eye(40, 4, dtype=bool))


@pytest.mark.parametrize(
    ("table", "options", "inapplicable"),
    [
        (correlated(3, 2), {}, {"outliers", "control"}),
        (correlated(20, 1), {}, PLANES),
        ([[1, 0], [-1, 0], [0, 2], [0, -2]], {}, set()),
        (GAPPY, {"missing": "pairwise", "scale": True}, set()),
    ],
    ids=["three-rows", "one-column", "unrelated", "gaps-and-a-constant"],
)
@pytest.mark.slow
def test_small_and_awkward_tables(table, options, inapplicable):
    result, found = pca(table, **options), set()
    for kind, draw in FIGURES.items():
        try:
            assert not re.search(
                r"(?i)\b(nan|inf|none)\b", re.sub("<[^>]*>", " ", to_svg(draw, result, prefix=""))
            ), kind
        except NotApplicableError:
            found.add(kind)
    assert found == inapplicable


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "color"),
    [("csv", "species"), ("parquet", "body_mass_g"), ("polars", "species"), ("dask", "body_mass_g")],
)
def test_every_source_gives_the_same_picture(penguins, tmp_path, kind, color):
    table = penguins.reset_index(drop=True)
    data = tmp_path / f"birds.{kind}"
    if kind == "dask":
        data = dd.from_pandas(table, npartitions=5)
    elif kind == "polars":
        data = pl.from_pandas(table)
    else:
        getattr(table, f"to_{kind}")(data, index=False)
    found, expected = (plot.scores(pca(each, scale=True), color=color) for each in (data, table))
    assert_close(np.vstack(dot_sets(found)), np.vstack(dot_sets(expected)))
    assert_close(found.collections[1].get_facecolor(), expected.collections[1].get_facecolor())


@pytest.mark.slow
def test_a_very_wide_sparse_table_shows_its_strongest_variables():
    rng = np.random.default_rng(0)
    strong = rng.standard_normal((100, 2)).repeat(20, axis=1) + 0.1 * rng.standard_normal((100, 40))
    x = sparse.hstack([sparse.random_array((100, 20_000), density=0.005, rng=rng), strong], format="csr")
    result = pca(x, 2)
    ax = plot.attention(result)
    shown = [int(label.get_text()[1:]) - 1 for label in ax.get_yticklabels()]
    assert min(shown) >= 20_000
    assert shown == sorted(shown)
    assert_close(ax.images[0].get_array(), np.cov(x[:, shown].toarray().T))
    assert say("plot.both_ends", shown=30, p=20_040) in small_print(plot.loadings(result))
    assert_close(
        dot_sets(plot.projection(result, variable="x20001"))[0][:, 0], strong[:, 0] - strong[:, 0].mean()
    )


def test_many_rows_are_a_density_of_all_of_them():
    x = correlated(12_000, 3)
    result = pca(x)
    ax = plot.scores(result)
    image = ax.images[0]
    counts, (left, right, bottom, top) = image.get_array().filled(0).T, image.get_extent()
    expected = np.histogram2d(*result.scores.to_numpy().T[:2], counts.shape, [(left, right), (bottom, top)])[
        0
    ]
    assert (counts == expected).all()
    assert counts.sum() == 12_000
    assert ax.get_aspect() == 1


def test_densities_of_parts_add_up_whatever_their_scales():
    xy = correlated(900, 2) * np.repeat([1e-30, 1, 50], 300)[:, None]
    parts = [Histogram.of(part, np.full(len(part), 2.0)) for part in np.split(xy, [0, 300, 600])]
    merged, whole = (
        parts[0].merged(parts[1]).merged(parts[2].merged(parts[3])),
        Histogram.of(xy, np.full(900, 2.0)),
    )
    assert (merged.cells == whole.cells).all()
    assert (merged.counts == whole.counts).all()


def test_a_coloured_crowd_is_a_sample_that_ignores_the_batches():
    table = pd.DataFrame(correlated(30_000, 3), columns=list("abc")).assign(team=np.arange(30_000) // 20_000)
    whole, parted = (
        plot.scores(pca(data, exclude="team"), color="team")
        for data in (table, dd.from_pandas(table, npartitions=7))
    )
    assert_close(np.vstack(dot_sets(parted)), np.vstack(dot_sets(whole)))
    assert [len(dots) for dots in dot_sets(whole)] == pytest.approx([6667, 3333], abs=150)
    assert say("plot.sample", shown=10_000, n=30_000) in small_print(whole)


@pytest.mark.slow
def test_small_groups_go_together():
    teams = ["big"] * 60 + [f"t{i}" for i in range(40)]
    ax = plot.scores(pca(pd.DataFrame(correlated(100, 3)).assign(team=teams)), color="team")
    assert (legend(ax)[0], legend(ax)[-1]) == ("big", say("plot.other_groups", n=30))
    assert sum(map(len, dot_sets(ax))) == 100


def test_the_default_example_is_visibly_at_an_angle(measured):
    result = pca(measured)  # the first axis is all but that of the mass in grams
    pair = choose_axes(result._fit)
    assert pair.variable == "flipper_length_mm"
    assert choose_axes(pca(correlated(50, 2) * [1, 1000])._fit, component=2).variable == "x1"
    row = choose_row(result._fit.rows(), result._fit.basis, pair)
    assert_close(row.cells, measured.loc[int(row.label)])
    assert_close(row.score, result.scores.loc[int(row.label), "PC1"])
    assert row.label in words(plot.projection(result))


@pytest.mark.parametrize(
    ("kind", "options", "key"),
    [
        ("scores", {"components": (1, 1)}, "plot.two_components"),
        ("circle", {"components": 2}, "plot.two_components"),
        ("biplot", {"components": (1, 9)}, "model.no_such_component"),
        ("scores", {"color": "fees"}, "fit.no_such_column"),
        ("loadings", {"components": []}, "plot.no_components"),
        ("outliers", {"level": 99}, "fit.fraction"),
        ("projection", {"row": 0}, "plot.row_has_gap"),
        ("projection", {"row": "nobody"}, "fit.no_such_row"),
        ("spaces", {"variable": "fee"}, "plot.constant_variable"),
        ("spaces", {"variable": "fe"}, "plot.no_such_variable"),
        ("attention", {"steps": -1}, "fit.whole_number"),
        ("scree", {"lang": "fr"}, "common.one_of"),
        ("scree", {"ax": [1, 2]}, "plot.not_axes"),
    ],
)
def test_a_bad_argument_is_named_and_leaves_no_figure(kind, options, key):
    with refused(key):
        getattr(plot, kind)(pca(GAPPY), **options)
    assert plt.get_fignums() == []


def test_changed_data_is_refused():
    x = correlated(30, 3)
    result = pca(x)
    x[0] += 9
    with refused("fit.data_changed"):
        plot.scores(result)


@pytest.mark.parametrize(
    ("options", "draw"),
    [
        ({"n_components": 1}, plot.circle),
        ({"variance": 0.1}, plot.circle),
        ({"missing": "pairwise"}, lambda result: plot.projection(result, row=0)),
    ],
)
def test_the_remedy_for_a_figure_that_was_refused_gets_it_drawn(options, draw):
    with pytest.raises(InputError) as refusal:
        draw(pca(GAPPY, **options))
    (changes,) = offered(refusal.value)
    unset = changes.pop("unset", ())
    draw(pca(GAPPY, **{name: value for name, value in options.items() if name not in unset} | changes))
