"""A row without a label is called by its number from 0, and no figure leaves that in doubt."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from drawn import dot_sets, legend, small_print, words
from oracles import correlated

from eigenlens import cluster, pca, plot
from eigenlens._text import say
from eigenlens.plot._rendering import to_svg

ODD_ROW = say("findings.line", row="17", line=21)


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    """A title, an empty line and the header put row 0 on line 4. Row 17 is far out, and row 2 is excluded."""
    table = pd.DataFrame(correlated(40, 4), columns=list("abcd"))
    table.loc[17] += [30, -30, 30, -30]
    path = tmp_path_factory.mktemp("numbered") / "table.csv"
    path.write_text("Measurements\n\n" + table.to_csv(index=False, lineterminator="\n"))
    return pca(path, 2, exclude_rows=[2])


def test_a_row_that_is_singled_out_has_its_line(from_file):
    assert ODD_ROW in words(plot.outliers(from_file))
    ax = plot.projection(from_file, row=17)
    assert ODD_ROW in words(ax)
    assert say("findings.line", row=say("summary.quoted", name="17"), line=21) in legend(ax)[-1]
    tips = plot.dendrogram(cluster(from_file, 2)).get_yticklabels()
    assert ODD_ROW in [tip.get_text() for tip in tips]


def test_a_row_stands_at_its_own_number_along_an_axis(from_file):
    chart = plot.control(from_file).axes[0]
    assert (words(chart)[-1], dot_sets(chart)[0][0, 0]) == (ODD_ROW, 17)
    ax = plot.outliers(pca(correlated(9, 2), exclude_rows=[2]))
    assert ax.get_xlabel() == say("plot.row_from_zero")
    assert dot_sets(ax)[0][:, 0].tolist() == np.delete(range(9), 2).tolist()


def test_bare_numbers_are_explained_in_the_small_print(from_file):
    ax = plot.scores(from_file)
    assert "17" in words(ax)
    assert say("plot.numbered_from_line", line=4) in small_print(ax)
    assert small_print(plot.scores(pca(correlated(6, 3)))) == say("plot.numbered")


def test_pointing_gives_each_rows_line(from_file):
    listed = re.search("data-rows='([^']*)'", to_svg(plot.scores, from_file, prefix="a"))[1]
    expected = {say("findings.line", row=row, line=row + 4) for row in range(40) if row != 2}
    assert {name for *_, name in json.loads(html.unescape(listed))} == expected


def test_no_line_to_a_number_looks_like_a_minus_sign():
    ax = plot.scores(pca(np.random.default_rng(0).standard_t(4, (60, 2))))
    ax.figure.draw_without_rendering()
    across, up = np.diff(ax.collections[0].get_segments(), axis=1)[:, 0].T
    assert len(across) >= 5
    assert (abs(up) > 0.4 * across).all()


def test_a_blank_label_is_given_by_its_line(tmp_path):
    table = pd.DataFrame(correlated(6, 3), ["a", "b", "", "d", "e", "f"], list("xyz"))
    table.rename_axis("name").to_csv(tmp_path / "t.csv")
    assert say("findings.line", row=say("report.unnamed"), line=4) in words(
        plot.scores(pca(tmp_path / "t.csv"))
    )
