import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from oracles import correlated
from threadpoolctl import threadpool_info, threadpool_limits

from eigenlens import pca
from eigenlens._engine import covariance, threads


def test_results_come_in_order_and_the_input_is_read_only_a_little_ahead():
    read = []
    items = (read.append(i) or i for i in range(200))
    for position, square in enumerate(threads.in_parallel(lambda i: i * i, items)):
        assert square == position**2
        assert len(read) <= position + 2 * threads.cores() + 2


def test_a_limit_on_blas_is_a_limit_on_our_threads():
    with threadpool_limits(1):
        assert set(threads.in_parallel(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_overlapping_fits_agree_to_the_bit_and_restore_blas():
    x = correlated(60_000, 20)
    alone, before = pca(x).eigenvectors, threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        assert all(vectors.equals(alone) for vectors in pool.map(lambda _: pca(x).eigenvectors, range(9)))
    assert threadpool_info() == before


@pytest.mark.parametrize(("n", "is_limited"), [(1000, False), (50_000, True)])
def test_the_small_matrix_of_a_long_table_is_solved_without_waking_blas_threads(n, is_limited, monkeypatch):
    x, solve, meanwhile = correlated(n, 100), covariance.leading_eigenpairs, []

    def watched(*arguments, **options):
        meanwhile.append(min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"))
        return solve(*arguments, **options)

    monkeypatch.setattr(covariance, "leading_eigenpairs", watched)
    with threadpool_limits(2):
        before = threadpool_info()
        pca(x, 3, solver="covariance")
        assert threadpool_info() == before
    assert meanwhile == [1 if is_limited else 2]


@pytest.mark.slow
@pytest.mark.parametrize("form", ["array", "selected", "gaps", "frame"])
def test_a_fit_on_two_cores_takes_under_an_eighth_of_the_table(form):
    x = np.random.default_rng(0).random((600_000, 30))
    if form == "gaps":
        x[::1000, 3] = np.nan
    data = pd.DataFrame(x).astype({0: "float32"}) if form == "frame" else x
    pca(data[:2000])  # so that imports are not counted
    with threadpool_limits(min(2, threads.cores())):
        tracemalloc.start()
        pca(data, 3, scale=True, exclude="x2" if form == "selected" else None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < x.nbytes / 8


OVERLAPPING = """
import threading
import numpy
from threadpoolctl import threadpool_info
from eigenlens._engine.threads import single_threaded_blas

def threads():
    return [library["num_threads"] for library in threadpool_info()]

before = threads()
inside, first_left, second_left = threading.Barrier(2), threading.Event(), threading.Event()

def first():
    with single_threaded_blas():
        inside.wait()
        inside.wait()
    first_left.set()
    second_left.wait()  # it lives on, as the thread of a pool does

threading.Thread(target=first).start()
inside.wait()
with single_threaded_blas():
    inside.wait()
    first_left.wait()
    meanwhile = threads()
after = threads()
second_left.set()
assert set(meanwhile) <= {1} and after == before, (before, meanwhile, after)
"""


@pytest.mark.slow
def test_the_limit_on_blas_is_lifted_by_whichever_thread_leaves_last():
    subprocess.run([sys.executable, "-c", OVERLAPPING], check=True, timeout=60)


def test_a_callers_own_limit_is_kept():
    with threadpool_limits(2):
        before = threadpool_info()
        with threads.single_threaded_blas():
            assert threads.cores() == 2
        assert threadpool_info() == before
