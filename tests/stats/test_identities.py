import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, correlated
from refusals import refused
from simulated import with_gaps

from eigenlens import Analysis, attention, pca, verify


@pytest.mark.parametrize("seed", range(20))
def test_the_identities_hold_on_random_tables_and_options(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(8, 40), rng.choice([1, 3, 12, 600])
    x = rng.standard_normal((n, p)) * 10 ** rng.uniform(-2, 2, p) + rng.uniform(-1e4, 1e4, p)
    x[0, 0] = rng.choice([np.nan, x[0, 0]])
    weights = rng.uniform(0.5, 3, n) if seed % 2 else None
    k = None if seed % 3 else rng.integers(1, min(p, 5) + 1)
    result = pca(x, k, scale=seed % 5 < 2, weights=weights, exclude_rows=1, supplementary_rows=2)
    assert verify(result)["holds"].all()
    assert verify(result, x.copy())["holds"].all()


def test_every_identity_that_ties_the_rows_to_the_fit_can_fail():
    x = correlated(40, 4)
    checks = verify(pca(x), x * [1, 1.001, 1, 1])
    assert checks.index[checks["holds"]].tolist() == ["orthonormal", "length"]


@pytest.mark.parametrize("missing", ["impute", "pairwise"])
def test_across_gaps_each_identity_has_its_own_error(missing):
    checks = verify(pca(with_gaps(correlated(60, 5), 0.1), 2, scale=True, missing=missing))
    assert checks.index[checks["holds"]].tolist() == ["orthonormal", "eigen", "length", "attention"]


def test_rows_that_the_fit_left_out_by_itself_are_left_out_of_the_same_table():
    table = pd.DataFrame(correlated(40, 4) + 50, [f"r{i}" for i in range(40)], list("abcd"))
    table.loc["r0"] += [90, -90, 0, 0]
    table.loc["Total"] = table.sum()
    assert verify(pca(table, 2, robust=True), table.copy())["holds"].all()


def test_a_wrong_basis_fails():
    stretched = Analysis(pca(correlated(40, 4))._fit.signed(np.array([1, 1.001, 1, 1])))
    assert not verify(stretched).loc[["orthonormal", "length", "score-variance", "loading"], "holds"].any()


def test_a_model_has_no_rows_to_check():
    with refused("model.no_rows.other"):
        verify(pca(correlated(9, 2)).model)


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("steps", [0, 1, 3])
def test_attention_against_matrix_powers(k, steps):
    table = pd.DataFrame(correlated(30, 4), columns=list("abcd"))
    x, s = table - table.mean(), table.cov()
    found, output = attention(pca(table, k), steps), x @ np.linalg.matrix_power(s, steps)
    after = np.linalg.eigvalsh(output.cov())[::-1]
    pd.testing.assert_frame_equal(found.weights, s)
    pd.testing.assert_frame_equal(found.output, output.set_axis(table.columns, axis=1))
    assert_close(found.gains, np.linalg.eigvalsh(s)[::-1][:k] ** steps)
    assert_close(found.shares, (after / after.sum())[:k])
    assert "PC2" in repr(found)


def test_many_steps_leave_the_first_component_and_say_when_the_output_overflows():
    found = attention(pca(correlated(30, 3) * 100), steps=500)
    assert_close(found.shares, [1, 0, 0])
    with refused("model.attention_overflows"):
        _ = found.output
