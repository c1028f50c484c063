"""A figure that needs no rows is drawn from any result, and one that does says so."""

import numpy as np
import pandas as pd
import pytest
from drawn import FIGURES, legend, lines
from oracles import assert_close, correlated

from eigenlens import load, merge, pca, pca_from_matrix, plot
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError

TABLE = pd.DataFrame(correlated(40, 4), columns=list("abcd"))


@pytest.fixture(params=["model", "loaded", "merged", "matrix", "matrix-with-n"])
def rowless(request, tmp_path):
    result = pca(TABLE, 2, scale=True)
    result.save(tmp_path / "model.json")
    return {
        "model": result.model,
        "loaded": load(tmp_path / "model.json"),
        "merged": merge(pca(TABLE[:20], 2, scale=True), TABLE[20:]),
        "matrix": pca_from_matrix(TABLE.corr(), 2),
        "matrix-with-n": pca_from_matrix(TABLE.corr(), 2, n_rows=40),
    }[request.param]


@pytest.fixture(scope="module")
def from_rows():
    return {kind: lettering(FIGURES[kind](pca(TABLE, 2, scale=True))) for kind in ("loadings", "circle")}


def lettering(ax):
    return [(text.get_text(), np.round(getattr(text, "xy", 0), 9).tolist()) for text in ax.texts]


@pytest.mark.slow
def test_the_variables_are_drawn_as_from_the_rows(rowless, from_rows):
    assert {kind: lettering(FIGURES[kind](rowless)) for kind in from_rows} == from_rows
    values, vectors = np.linalg.eigh(TABLE.corr())
    assert_close(plot.scree(rowless).lines[0].get_ydata()[:2], values[:1:-1])
    assert_close(abs(plot.profile(rowless).lines[0].get_ydata()), abs(vectors[:, -1]))


def test_a_figure_of_rows_does_not_apply(rowless):
    for kind in "scores", "biplot", "outliers", "projection", "series", "control":
        with pytest.raises(NotApplicableError):
            FIGURES[kind](rowless)


@pytest.mark.parametrize("n_rows", [None, 40])
def test_the_line_of_chance_needs_the_number_of_rows(n_rows):
    ax = plot.scree(pca_from_matrix(TABLE.corr(), n_rows=n_rows))
    assert bool(lines(ax, linestyle="--")) == (say("plot.parallel") in legend(ax)) == (n_rows is not None)
