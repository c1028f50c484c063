"""Whole fits of a sparse table with Numba's loops and without, against NumPy on the table made dense."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp

from eigenlens import AnalysisWarning, pca
from eigenlens._engine import choice, compiled
from eigenlens._engine.matrices import EPS, canonical
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted
from eigenlens.sklearn import PCA

N, P, OFFSET = 1200, 300, 1e9


@pytest.fixture(params=[pytest.param("with Numba", marks=pytest.mark.slow), "without"])
def loops_called(request, monkeypatch):
    """Every sparse fit counts as long. Gives the names of the loops that ran, or None without Numba."""
    called = set() if request.param == "with Numba" else None
    monkeypatch.setattr(choice, "_LOADING_NUMBA", -1)
    compiled.compiled_loops.cache_clear()
    if called is None:
        monkeypatch.setitem(sys.modules, "numba", None)
    else:
        pytest.importorskip("numba")
        loops = compiled.compiled_loops()
        for name in "times", "add_upper_products":
            real = getattr(loops, name)
            monkeypatch.setattr(loops, name, lambda *a, name=name, real=real: called.add(name) or real(*a))
    yield called
    compiled.compiled_loops.cache_clear()


def counts(dtype=float):
    rng = np.random.default_rng(0)
    return (rng.poisson(0.03, (N, P)) * np.arange(1, P + 1)).astype(dtype)


def assert_is_the_pca_of(result, table, weights=None):
    values, vectors = np.linalg.eigh(np.cov(table.T, fweights=weights))
    np.testing.assert_allclose(result.eigenvalues, values[::-1][:5], rtol=1e-9)
    np.testing.assert_allclose(abs(result.eigenvectors), abs(vectors[:, ::-1][:, :5]), atol=1e-7)


@pytest.mark.parametrize("solver", ["covariance", "krylov"])
def test_weights_gaps_and_a_far_off_column(solver, loops_called):
    table, weights = counts(), np.arange(N) % 4
    table[:, 7] = table[:, -1] + table[:, -2]
    x = table + OFFSET * (np.arange(P) == 7)
    x[5, 9] = np.nan
    result = pca(sp.csr_array(x), 5, weights=weights, solver=solver)
    assert_is_the_pca_of(result, np.delete(table, 5, axis=0), np.delete(weights, 5))
    mentions = [note.message.key for note in result.notes if note.code == "could-be-faster"]
    if loops_called is None:
        assert mentions == ["speed.install_fast"]
    else:
        assert loops_called == {"times" if solver == "krylov" else "add_upper_products"}
        assert not mentions


def test_the_estimator_takes_the_loops_that_its_solver_was_chosen_for(loops_called):
    table = counts()
    found = PCA().fit(sp.csr_array(table)).explained_variance_
    np.testing.assert_allclose(found[:5], np.linalg.eigvalsh(np.cov(table.T))[::-1][:5], rtol=1e-9)
    assert loops_called in (None, {"add_upper_products"})


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float32, np.int16])
def test_other_types_in_another_order_of_columns(dtype, loops_called):
    x = sp.csr_array(counts(dtype))
    x.indices, x.indptr = x.indices.astype(np.int64), x.indptr.astype(np.int64)
    result = pca(x, 5, columns=[f"x{k}" for k in range(P, 0, -1)], solver="covariance")
    assert_is_the_pca_of(result, counts()[:, ::-1])


@pytest.mark.parametrize("options", [{}, {"solver": "krylov"}, {"solver": "gram"}, {"prepare": "log1p"}])
@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_a_narrow_type_is_shared_and_worked_on_in_double_precision(dtype, options):
    table = np.random.default_rng(0).poisson(0.3, (50, 12)).clip(0, 2) * np.arange(52, 64)
    x = sp.csr_array(table.astype(dtype))
    assert np.shares_memory(canonical(x).data, x.data)
    result, table = pca(x, 5, **options), np.log1p(table) if "prepare" in options else table
    assert_is_the_pca_of(result, table)
    centred = table - table.mean(axis=0)
    np.testing.assert_allclose(result.scores, centred @ result.eigenvectors.to_numpy(), atol=1e-11)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["covariance", "krylov"])
def test_each_dask_partition(solver, loops_called):
    da = pytest.importorskip("dask.array")
    x = da.from_array(counts(), chunks=(400, P)).map_blocks(sp.csr_array)
    assert_is_the_pca_of(pca(x, 5, solver=solver), counts())
    assert loops_called is None or loops_called


@pytest.mark.parametrize(
    ("n", "p", "entries", "count", "repays"),
    [
        (100_000, 2000, 15_000_000, 50, True),
        (50_000, 20_000, 20_000_000, 50, True),
        (5000, 2000, 500_000, 50, False),
        (100_000, 20_000, 4_000_000, 2, False),
        (1_000_000, 100, None, 10, False),
    ],
)
def test_numba_is_loaded_only_for_a_long_sparse_fit(n, p, entries, count, repays):
    assert choice.repays_compiling(Shape(n, np.full(p, EPS), entries), Wanted(count), "auto") == repays


def test_the_choice_of_solver_knows_what_the_loops_cost():
    shapes = (Shape(200_000, np.full(2000, EPS), 30_000_000, compiled=each) for each in (False, True))
    assert [choice.choose_solvers(shape, Wanted(50))[0] for shape in shapes] == ["krylov", "covariance"]


@pytest.mark.slow
def test_a_short_sparse_fit_neither_imports_numba_nor_mentions_it():
    code = (
        "import sys, eigenlens, scipy.sparse as sp;"
        "notes = eigenlens.pca(sp.random_array((500, 200), density=0.1, rng=0), 3).notes;"
        "assert 'numba' not in sys.modules and 'could-be-faster' not in [note.code for note in notes]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("labels", [None, [f"cell{i}" for i in range(700)]])
def test_prepared_rows_keep_their_labels_and_weights_when_short_batches_are_joined(labels, monkeypatch):
    """The same table as a dense array, which is never cut or joined, is the reference."""
    monkeypatch.setattr("eigenlens._rows.batches._CELLS_IN_CACHE", 1)
    x = np.random.default_rng(0).poisson(np.linspace(1, 3, 100), (700, 100)).astype(float)
    x[650] = 0
    gone, aside = ([row] if labels is None else [labels[row]] for row in (40, 650))
    options = {"labels": labels, "exclude_rows": gone, "supplementary_rows": aside, "prepare": "total,top:20"}
    with pytest.warns(AnalysisWarning):
        found, expected = (pca(each, 3, **options).scores for each in (sp.csr_array(x), x))
    assert found.index.equals(expected.index)
    np.testing.assert_allclose(found, expected, atol=1e-10)
