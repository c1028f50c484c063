"""Every statistic is the same whichever way the same observations arrive."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from said import said
from simulated import frequencies, grouped, with_gaps

import eigenlens
from eigenlens import pca
from eigenlens._stats.counting.count import against_noise
from eigenlens._text import restate, speaking


@pytest.fixture(params=["drop", "pairwise", "impute"])
def missing(request):
    return request.param


@pytest.fixture
def x():
    return with_gaps(grouped(90, 6, [2, 1]), 0.04)


def results(fit):
    return (
        eigenlens.choose_components(fit),
        eigenlens.bootstrap(fit, 50),
        eigenlens.outliers(fit),
        eigenlens.rotate(fit, "promax"),
        eigenlens.adequacy(fit),
    )


def numbers(fit):
    choice, sure, odd, rotated, adequate = results(fit)
    tables = (
        fit.loadings,
        choice.counts,
        against_noise(fit._fit)[1],
        sure.eigenvalues,
        sure.loadings_lower,
        rotated.loadings,
    )
    scalars = [odd.t2_limit, odd.q_limit, adequate.kmo, adequate.chi2]
    return np.concatenate([*(np.asarray(table, float).ravel() for table in tables), scalars])


def assert_alike(found, expected):
    np.testing.assert_allclose(numbers(found), numbers(expected), rtol=1e-5, atol=1e-6)


def test_a_weight_of_three_is_three_copies(x, missing):
    weights = frequencies(len(x))
    assert_alike(
        pca(x, 2, weights=weights, missing=missing), pca(x.repeat(weights, axis=0), 2, missing=missing)
    )


def test_rows_set_aside_have_no_effect(x, missing):
    more = np.vstack([x, with_gaps(100 * grouped(3, 6, [1]), 0.2)])
    aside = pca(more, 2, scale=True, supplementary_rows=[90, 91], exclude_rows=[92], missing=missing)
    assert_alike(aside, pca(x, 2, scale=True, missing=missing))
    assert len(eigenlens.rotate(aside).scores) == len(eigenlens.outliers(aside).table) == 92


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "missing"),
    [
        *(("sparse", each) for each in ("drop", "pairwise", "impute")),
        ("columns", "drop"),
        ("file", "impute"),
        ("dask array", "impute"),
        ("dask frame", "pairwise"),
    ],
)
def test_every_source_gives_the_arrays_answers(x, missing, kind, tmp_path):
    table = pd.DataFrame(x).add_prefix("v")
    table.to_csv(tmp_path / "x.csv", index=False)
    data = {
        "sparse": lambda: sp.csr_array(x),
        "columns": lambda: np.asfortranarray(x),
        "file": lambda: tmp_path / "x.csv",
        "dask array": lambda: pytest.importorskip("dask.array").from_array(x, chunks=((1, 0, 40, 49), 6)),
        "dask frame": lambda: pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=3),
    }[kind]()
    found, expected = (pca(each, 2, scale=True, missing=missing) for each in (data, x))
    assert_alike(found, expected)
    for member in "table", "q_contributions":
        ours, theirs = (getattr(eigenlens.outliers(fit), member) for fit in (found, expected))
        ours = ours.compute() if "dask" in kind else ours
        np.testing.assert_allclose(ours.astype(float), theirs.astype(float), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["gram", "qr", "krylov"])
def test_the_solver_makes_no_difference(x, solver):
    assert_alike(pca(x, 2, solver=solver, missing="drop"), pca(x, 2, missing="drop"))


def test_results_are_frozen_and_show_only_their_members(x):
    members = [
        "counts reason recommended",
        "eigenvalues loadings_lower loadings_upper stable",
        "q_contributions q_limit t2_contributions t2_limit table",
        "correlations flip loadings save scales scores structure supplementary_loadings table transform"
        " variance",
        "chi2 df kmo msa p_value",
    ]
    for found, names in zip(results(pca(x, 2)), members, strict=True):
        assert [name for name in dir(found) if not name.startswith("_")] == names.split()
        with pytest.raises(AttributeError):
            setattr(found, names.split()[0], None)


def test_a_result_prints_in_the_language_of_the_moment(x):
    fit = pca(x, 2, weights=np.full(90, 3))
    others = eigenlens.cluster(fit, 2), eigenlens.compare(fit, fit), eigenlens.describe(fit, list("ab") * 45)
    for found in *results(fit), *others:
        english = said(repr, found)
        with speaking("ja"):
            japanese = repr(found)
            assert japanese != english.text
            assert [each.key for each in english.messages if restate(each) not in japanese] == []
