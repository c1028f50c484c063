"""What is named as the cause of a large T²."""

import numpy as np
import pytest
from simulated import grouped

from eigenlens import pca
from eigenlens._fit.model import fit_of
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._stats.outlying.standouts import find_standouts


def standouts(x, count=None, **options):
    fit = fit_of(pca(x, count, **options))
    return find_standouts(fit.rows(), Monitor.of(fit, fitted=True)).rows


def test_an_extreme_row_is_explained_by_its_extreme_values():
    x = grouped(200, 6, [3, 2])
    x[0] = [15, 0, 15, 0, 15, 0]
    causes = standouts(x, 2)[0].causes
    assert {(cause.k, cause.against) for cause in causes} == {(0, "mean"), (2, "mean"), (4, "mean")}
    assert causes[0].expected == pytest.approx(x[:, causes[0].k].mean())


@pytest.mark.parametrize("scale", [False, True])
def test_an_ordinary_value_in_an_odd_mixture_is_held_against_its_regression_on_the_others(scale):
    x = grouped(200, 4, [8]) * [1, 10, 100, 1]
    x[0] = [10, 100, 0, 10]
    (cause,) = standouts(x, scale=scale)[0].causes
    others = np.column_stack([np.ones(200), np.delete(x, 2, axis=1)])
    assert (cause.k, cause.against) == (2, "others")
    assert cause.expected == pytest.approx(others[0] @ np.linalg.lstsq(others, x[:, 2], rcond=None)[0])


@pytest.mark.parametrize("count", [3, None])
def test_no_value_near_its_mean_is_called_unusual(count):
    named = []
    for seed in range(10):
        x = grouped(300, 6, [3, 2], seed)
        causes = [cause for row in standouts(x, count) for cause in row.causes if cause.against == "mean"]
        named += [abs(cause.value - cause.expected) / x[:, cause.k].std(ddof=1) for cause in causes]
    assert len(named) > 10
    assert min(named) > 1.8


@pytest.mark.parametrize(("scale", "causes"), [(False, {0}), (True, {0, 1})])
def test_a_variable_that_only_goes_with_the_components_is_no_cause(scale, causes):
    for seed in range(10):
        x = grouped(80, 4, [6, 6], seed)[:, [0, 2, 1, 3]]
        x[0] = [30, 31, 0, 0]
        worst = standouts(x * [1e4, 0.01, 10, 0.1], 2, scale=scale)[0]
        assert (worst.by_q, {cause.k for cause in worst.causes}) == (False, causes)
