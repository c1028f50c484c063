"""A figure that needs no rows is drawn from any result, and one that does says so."""

import re

import numpy as np
import pandas as pd
import pytest
from drawn import FIGURES, all_text, lines
from oracles import assert_close, correlated

from eigenlens import load, merge, pca, pca_from_matrix, plot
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


@pytest.mark.slow
def test_the_variables_are_drawn_as_from_the_rows(rowless):
    for kind in "loadings", "circle", "profile", "images":
        assert all_text(FIGURES[kind](rowless)) == all_text(FIGURES[kind](pca(TABLE, 2, scale=True)))
    ax = plot.scree(rowless)
    assert_close(ax.lines[0].get_ydata()[:2], np.linalg.eigvalsh(TABLE.corr())[:1:-1])
    assert not re.search(r"(?i)\bnan\b", all_text(ax))


def test_a_figure_of_rows_does_not_apply(rowless):
    for kind in "scores", "biplot", "outliers", "projection", "series", "control":
        with pytest.raises(NotApplicableError, match="needs the rows"):
            FIGURES[kind](rowless)


@pytest.mark.parametrize("n_rows", [None, 40])
def test_the_line_of_chance_needs_the_number_of_rows(n_rows):
    ax = plot.scree(pca_from_matrix(TABLE.corr(), n_rows=n_rows))
    assert bool(lines(ax, linestyle="--")) == ("Parallel" in all_text(ax)) == (n_rows is not None)
