"""One contender on one table, in a process of its own: ``python contenders.py WORKLOAD JOB NAME PATH``.

It prints the best time, the peak memory and the eigenvalues as JSON. Each peer runs with its defaults.
A contender is a function from a workload to a ``Tool``.
"""

import json
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import psutil
import scipy.sparse as sp
from workloads import WORKLOADS

_PATIENCE_SECONDS = 8
"""Up to three more rounds are timed, but no new one starts after this long."""


class Tool(NamedTuple):
    fit: Callable
    """From the table to a model."""
    fit_and_score: Callable
    """The same, but the table's scores are computed too."""
    eigenvalues: Callable
    """Of a model, with the divisor n − 1."""
    transform: Callable = lambda model, rows: model.transform(rows)


def eigenlens(w):
    import pandas  # noqa: F401 (imports are not timed, for any contender)
    import scipy.linalg  # noqa: F401

    from eigenlens import pca

    def fit(x):
        return pca(x, w.k, scale=w.scale, progress=False)

    def fit_and_score(x):
        result = fit(x)
        np.asarray(result.scores)
        return result

    return Tool(fit, fit_and_score, lambda result: result.eigenvalues)


def _estimator(w, make):
    from sklearn.preprocessing import StandardScaler

    def calling(method):
        def run(x):
            model = make()
            getattr(model, method)(StandardScaler().fit_transform(x) if w.scale else x)
            return model

        return run

    shrink = (w.n - 1) / w.n if w.scale else 1
    return Tool(calling("fit"), calling("fit_transform"), lambda model: model.explained_variance_ * shrink)


def scikit_learn(w):
    from sklearn.decomposition import PCA

    return _estimator(w, lambda: PCA(w.k, random_state=0))


def incremental(w):
    from sklearn.decomposition import IncrementalPCA

    return _estimator(w, lambda: IncrementalPCA(w.k))


def dask_ml(w):
    from dask_ml.decomposition import PCA

    return _estimator(w, lambda: PCA(w.k, svd_solver="full"))


def prince(w):
    import pandas as pd
    from prince import PCA

    def fit(x):
        model = PCA(n_components=w.k or min(w.n - 1, w.p), rescale_with_std=w.scale, random_state=0)
        return model.fit(pd.DataFrame(x, copy=False))  # which computes the scores too

    return Tool(fit, fit, lambda model: model.eigenvalues_ * (1 if w.scale else w.n / (w.n - 1)))


def faiss(w):
    from faiss import PCAMatrix, vector_to_array

    def fit(x):
        model = PCAMatrix(w.p, w.k)
        model.train(x)
        return model

    def fit_and_score(x):
        model = fit(x)
        model.apply(x)
        return model

    def eigenvalues(model):
        return vector_to_array(model.eigenvalues) / (w.n - 1)

    return Tool(fit, fit_and_score, eigenvalues, lambda model, rows: model.apply(rows))


CONTENDERS = {
    "eigenlens": eigenlens,
    "scikit-learn": scikit_learn,
    "dask-ml": dask_ml,
    "faiss": faiss,
    "IncrementalPCA": incremental,
    "prince": prince,
}


def _command(w, name, path):
    """Files are timed as whole processes, since that is what their users wait for."""
    if name == "eigenlens":
        return ["-m", "eigenlens", "analyze", path, "-k", str(w.k), "--json"]
    script = [
        "import json, pandas",
        "from sklearn.decomposition import PCA",
        f"values = PCA({w.k}).fit(pandas.read_{w.form}({path!r})).explained_variance_",
        "print(json.dumps({'eigenvalues': values.tolist()}))",
    ]
    return ["-c", "\n".join(script)]


def _resident(processes):
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def with_peak_memory(run):
    """The answer, and the most memory that this process and its children held above their start."""
    me, done, peak = psutil.Process(), threading.Event(), [0]

    def watch():
        while not done.wait(0.005):
            peak[0] = max(peak[0], _resident([me, *me.children(recursive=True)]))

    start, watcher = _resident([me, *me.children(recursive=True)]), threading.Thread(target=watch)
    watcher.start()
    try:
        return run(), max(peak[0] - start, 0)
    finally:
        done.set()
        watcher.join()


def _prepare(w, name, path, stack):
    """The job to time, and a function from what it returns to the eigenvalues."""
    if w.form in ("csv", "parquet"):
        command = [sys.executable, *_command(w, name, path)]
        run = partial(subprocess.check_output, command, stderr=subprocess.DEVNULL)
        return run, lambda output: json.loads(output)["eigenvalues"]
    x, tool = sp.load_npz(path) if w.form == "sparse" else np.load(path), CONTENDERS[name](w)
    if w.form == "frame":
        import pandas as pd

        x = pd.DataFrame(x).add_prefix("v")
    if w.form == "dask":
        import dask.array as da
        from distributed import Client, wait

        stack.enter_context(
            Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        )
        x = da.from_array(x, chunks=(50_000, w.p)).persist()
        wait(x)
    model = tool.fit(x) if w.job == "row" else None

    def score_a_row(x):
        np.asarray(tool.transform(model, x[:1]))
        return model

    def run():
        once = {"scores": tool.fit_and_score, "fit": tool.fit, "row": score_a_row}[w.job]
        for _ in range(w.repeats - 1):
            once(x)
        return once(x)

    return run, tool.eigenvalues


def measure(workload, job, name, path):
    with ExitStack() as stack:
        (run, eigenvalues), times = _prepare(replace(WORKLOADS[workload], job=job), name, path, stack), []
        start = time.perf_counter()
        values, peak = with_peak_memory(run)  # also the warm-up; watching slows a fit a little
        watched = time.perf_counter() - start
        values = eigenvalues(values)
        while len(times) < 3 and watched + sum(times) < _PATIENCE_SECONDS:
            time.sleep(0.3)  # until BLAS's threads have stopped spinning
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    return {"seconds": min([watched, *times]), "bytes": peak, "values": np.asarray(values, float).tolist()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(measure(*sys.argv[1:])))
