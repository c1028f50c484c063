"""Texts stay apart, inside the figure, and as they were typed."""

import io
import pickle

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from drawn import FIGURES, arrows, collisions, dot_sets, legend, overhang, small_print, visible_texts, words
from matplotlib.text import Text
from oracles import correlated

from eigenlens import pca, plot
from eigenlens._text import say
from eigenlens.plot._labels import Labels
from eigenlens.plot._style import rough, short

ODD = [
    "_売上 $\\oops$",
    "a < b & c",
    "line\nbreak",
    "とても長い設問の文章が列の名前になっています（問２）" * 2,
]


def one_factor(p):
    """Variables whose arrows form a single bundle."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((55, 1)) + 0.6 * rng.standard_normal((55, p)))
    return table.add_prefix("item ").add_prefix("person ", axis=0)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "p"), [("circle", 400), ("biplot", 10), ("scores", 10)])
def test_names_never_overlap(kind, p):
    ax = getattr(plot, kind)(pca(one_factor(p), scale=True))
    assert collisions(ax) == []
    assert len(words(ax)) >= 10


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["circle", "biplot"])
def test_a_long_name_in_a_bundle_covers_no_other_tip_and_no_line_to_one(kind):
    table = one_factor(24).add_prefix("Recognition ")
    table += np.random.default_rng(1).standard_normal(table.shape) * np.linspace(0.3, 2, 24)
    ax = getattr(plot, kind)(pca(table.reset_index(drop=True), scale=True))
    named = [text for text in visible_texts(ax) if text.get_text() in table]
    tips = ax.transData.transform(arrows(ax))
    leaders = np.array(ax.collections[0].get_segments())
    on_leaders = ax.transData.transform(np.linspace(leaders[:, 0], leaders[:, 1], 50).reshape(-1, 2))
    for text in named:
        assert Text.get_window_extent(text).count_contains(np.vstack([tips, on_leaders])) == 0
    assert 12 <= len(named) < 24
    assert set(table) - set(words(ax)) <= set(next(a for a in ax.artists if isinstance(a, Labels)).missed)


def test_every_arrow_of_a_bundle_is_named():
    table = one_factor(10)
    assert set(table) <= set(words(plot.circle(pca(table))))


@pytest.mark.slow
def test_names_are_placed_again_when_the_view_changes():
    ax = plot.biplot(pca(one_factor(10)), ax=plt.subplots(figsize=(9, 9))[1])
    roomy = len(words(ax))
    ax.figure.set_size_inches(4, 4)
    assert collisions(ax) == []
    assert len(words(ax)) < roomy
    ax.set(xlim=(-3, -1), ylim=(-1, 1))
    assert not [name for name in words(ax) if name.startswith("item")]


def test_of_many_arrows_each_direction_keeps_one():
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((300, 2))
    table = pd.DataFrame(
        factors[:, [0] * 60 + [1] * 5] + rng.standard_normal((300, 65)) * ([0.2] * 60 + [0.7] * 5)
    )
    ax = plot.circle(pca(table, scale=True))
    assert {"60", "61", "62", "63", "64"} & set(words(ax))
    assert say("plot.best_arrows", shown=15, p=65) in small_print(ax)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", plot.__all__)
def test_odd_names_in_japanese_fit_the_figure_and_leave_the_settings(kind, caplog):
    result = pca(pd.DataFrame(correlated(8, 4) * 1e7, columns=ODD, index=ODD * 2), 3)
    before = dict(mpl.rcParams)
    figure = FIGURES[kind](result, lang="ja").figure
    assert dict(mpl.rcParams) == before
    assert plt.get_fignums() == [figure.number]
    assert overhang(pickle.loads(pickle.dumps(figure))) < 0.01
    assert caplog.text == ""


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_japanese_goes_into_a_pdf(result, caplog):
    plot.scree(result, lang="ja").figure.savefig(io.BytesIO(), format="pdf")
    assert caplog.text == ""


def test_a_title_added_later_gets_room_and_a_japanese_font(result, recwarn):
    ax = plot.biplot(result, color="species")
    ax.set_title("ペンギン")
    assert overhang(ax.figure) < 0.01
    assert not recwarn


def test_groups_keep_their_names_and_order():
    names = ["_b", "$x$", "class 10", "class 2", None]
    ax = plot.scores(pca(pd.DataFrame(correlated(50, 3)).assign(g=names * 10)), color="g")
    assert legend(ax) == ["$x$", "_b", "class 2", "class 10", say("plot.blank_group")]


def test_a_long_name_keeps_both_ends():
    assert short("How satisfied were you with part 12", 20) == "How satisfied…art 12"
    assert short("あいうえおかきくけこさしすせそ", 20) == "あいうえおか…すせそ"


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (-0.012345, "−0.0123"), (2606, "2606"), (6.432e12, "6.43×10¹²"), (3e-7, "3.00×10⁻⁷")],
)
def test_numbers_are_written_as_in_print(value, text):
    assert rough(value) == text


@pytest.mark.slow
def test_many_long_questions_are_drawn_by_their_numbers():
    names = [f"Q{k}. How far do you agree with statement {k} about your work?" for k in range(1, 9)]
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((50, 8)), columns=names)
    assert {text.get_text() for text in plot.circle(pca(table)).texts} >= {f"Q{k}" for k in range(1, 9)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_name_is_nearest_to_its_own_dot_or_has_a_line_to_it(seed):
    table = pd.DataFrame(np.random.default_rng(seed).standard_t(4, (60, 2)) * [2, 1]).add_prefix(
        "no. ", axis=0
    )
    ax = plot.scores(pca(table))
    texts, dots = visible_texts(ax)[:-1], ax.transData.transform(dot_sets(ax)[0])
    leaders = ax.transData.transform(np.reshape(ax.collections[0].get_segments(), (-1, 2))).reshape(-1, 2, 2)
    for text in texts:
        box, own = Text.get_window_extent(text), int(text.get_text()[4:])
        gaps = np.hypot(*(dots - np.clip(dots, box.min, box.max)).T)
        assert gaps.min() > 2
        if gaps.argmin() != own:
            reaching = [box.padded(3).contains(*end) for end in leaders[:, 1]]
            assert np.hypot(*(leaders[reaching, 0] - dots[own]).T).min() < 4
    missed = set(table.index) - {text.get_text() for text in texts}
    assert missed
    assert all(name in small_print(ax) for name in missed) or small_print(ax) == say(
        "plot.unlabelled", n=len(missed)
    )


def test_nothing_is_said_of_labels_when_all_have_room():
    assert small_print(plot.scores(pca(pd.DataFrame(correlated(6, 3), list("abcdef"))))) == ""


@pytest.mark.slow
def test_the_bars_of_many_variables_hold_the_largest_and_both_ends():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((80, 3)) * [3, 2, 1] @ rng.normal(0.5, 1, (3, 150)) + rng.normal(
        0, 3, (80, 150)
    )
    result = pca(table, 3, scale=True)
    shown = {label.get_text() for label in plot.loadings(result).get_yticklabels()}
    assert set(result.loadings.abs().max(axis=1).nlargest(10).index) <= shown
    for _, column in result.loadings.items():
        assert {*column.nlargest(3).index, *column.nsmallest(3).index} <= shown
