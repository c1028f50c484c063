"""One contender on one table, in a process of its own: ``python contenders.py WORKLOAD NAME PATH``.

It prints the best time, the peak memory and the eigenvalues as JSON. Each peer runs with its defaults.
"""

import json
import subprocess
import sys
import threading
import time
import warnings
from contextlib import ExitStack, suppress

import numpy as np
import psutil
import scipy.sparse as sp
from workloads import WORKLOADS

_PATIENCE_SECONDS = 10
"""Up to three rounds are timed, but no new one starts after this long."""


def eigenlens(w):
    import pandas  # noqa: F401 (imports are not timed, for any contender)
    import scipy.linalg  # noqa: F401

    from eigenlens import pca

    return lambda x: pca(x, w.k, scale=w.scale, progress=False).eigenvalues


def _scikit(w, make):
    from sklearn.preprocessing import StandardScaler

    def fit(x):
        variances = make().fit(StandardScaler().fit_transform(x) if w.scale else x).explained_variance_
        return variances * (w.n - 1) / w.n if w.scale else variances

    return fit


def scikit_learn(w):
    from sklearn.decomposition import PCA

    return _scikit(w, lambda: PCA(w.k, random_state=0))


def incremental(w):
    from sklearn.decomposition import IncrementalPCA

    return _scikit(w, lambda: IncrementalPCA(w.k))


def prince(w):
    import pandas as pd
    from prince import PCA

    def fit(x):
        model = PCA(n_components=w.k or min(w.n - 1, w.p), rescale_with_std=w.scale, random_state=0)
        return model.fit(pd.DataFrame(x, copy=False)).eigenvalues_ * (1 if w.scale else w.n / (w.n - 1))

    return fit


def dask_ml(w):
    from dask_ml.decomposition import PCA

    return lambda x: PCA(w.k, svd_solver="full").fit(x).explained_variance_


def bare_product(_):
    """The limit for a long table: one syrk over it, with no centring and no check."""
    return lambda x: (x.T @ x)[:0, 0]


def bare_read(w):
    """The other limit: one read of it."""
    return lambda x: (np.ones(w.n, x.dtype) @ x)[:0]


CONTENDERS = {
    "eigenlens": eigenlens,
    "scikit-learn": scikit_learn,
    "IncrementalPCA": incremental,
    "prince": prince,
    "dask-ml": dask_ml,
    "one syrk": bare_product,
    "one read": bare_read,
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


def _with_peak_memory(run):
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
    if w.form in ("csv", "parquet"):
        command = [sys.executable, *_command(w, name, path)]
        return lambda: json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["eigenvalues"]
    x, fit = sp.load_npz(path) if w.form == "sparse" else np.load(path), CONTENDERS[name](w)
    if w.form == "dask":
        import dask.array as da
        from distributed import Client, wait

        stack.enter_context(
            Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        )
        x = da.from_array(x, chunks=(50_000, w.p)).persist()
        wait(x)
    return lambda: fit(x)


def measure(workload, name, path):
    with ExitStack() as stack:
        run, times = _prepare(WORKLOADS[workload], name, path, stack), []
        start = time.perf_counter()
        values, peak = _with_peak_memory(run)  # also the warm-up; watching slows a fit a little
        watched = time.perf_counter() - start
        while len(times) < 3 and watched + sum(times) < _PATIENCE_SECONDS:
            time.sleep(0.3)  # until BLAS's threads have stopped spinning
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    return {"seconds": min([watched, *times]), "bytes": peak, "values": np.asarray(values, float).tolist()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(measure(*sys.argv[1:])))
