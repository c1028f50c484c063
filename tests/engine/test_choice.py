import numpy as np
import pytest
import scipy.sparse as sp
from oracles import correlated
from refusals import refused

from eigenlens import pca
from eigenlens._engine.choice import choose_solvers, repays_a_draft
from eigenlens._engine.matrices import EPS
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted


@pytest.mark.parametrize(
    ("n", "p", "count", "more", "first"),
    [
        (1_000_000, 100, 10, {}, "covariance"),
        (5000, 2000, None, {}, "covariance"),
        (500, 50_000, None, {}, "gram"),
        (20_000, 10_000, 20, {}, "krylov"),
        (50_000, 20_000, 50, {"entries": 20_000_000}, "krylov"),
        (10_000_000, 300, 50, {"entries": 30_000_000}, "covariance"),
        (10**9, 1000, 10, {"access": "cluster"}, "covariance"),
        (500, 50_000, 5, {"access": "cluster"}, "krylov"),
    ],
)
def test_the_first_solver_suits_the_shape(n, p, count, more, first):
    assert choose_solvers(Shape(n, np.full(p, EPS), **more), Wanted(count))[0] == first


@pytest.mark.parametrize(
    ("n", "p", "count", "drafted"),
    [
        (1000, 50_000, 10, True),
        (1000, 50_000, 200, False),
        (1000, 50_000, None, False),
        (100, 50_000, 2, False),
    ],
)
def test_a_draft_is_made_only_for_a_few_components_of_many_rows(n, p, count, drafted):
    assert repays_a_draft(Shape(n, np.full(p, EPS)), Wanted(count)) == drafted


def test_a_job_without_room_is_refused_with_its_size_and_the_fix():
    x = sp.eye_array(400_000, format="csr")
    with refused("fit.too_large", fix="fit.ask_for_fewer"):
        pca(x)
    with refused("fit.too_large", fix="fit.let_auto_choose"):
        pca(x, 2, solver="covariance")


def test_a_matrix_without_room_is_refused(monkeypatch):
    result = pca(correlated(100, 3).T.repeat(200, axis=1))
    monkeypatch.setattr("eigenlens._engine.memory.capacity", lambda: 10**9)
    with refused("fit.too_large", what="fit.table_of") as caught:
        _ = result.covariance
    assert caught.value.args[0].values["what"].values == {"n": 20_000, "p": 20_000}
