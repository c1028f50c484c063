"""Whole jobs beside the tools that people do them with today, and our memory at ten times the size.

``python benchmarks/jobs.py [JOB…]`` prints the Markdown table of docs/performance.md. Run nothing else
meanwhile. A job is a function from a size factor and a scratch folder to our way and the peer's way.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from contenders import with_peak_memory
from sklearn.decomposition import PCA
from workloads import Workload, make

import eigenlens

_PATIENCE_SECONDS = 8


def many_files(size, folder):
    """300 CSV files of 10 × 8 | pandas.concat, scikit-learn"""
    table = pd.DataFrame(make(Workload(3000 * size, 8, 2))).add_prefix("v")
    paths = [folder / f"day{start}.csv" for start in range(0, len(table), 10)]
    for number, path in enumerate(paths):
        table[10 * number : 10 * number + 10].to_csv(path, index=False)
    return (
        lambda: eigenlens.pca(paths, 2).scores,
        lambda: PCA(2).fit_transform(pd.concat([pd.read_csv(path) for path in paths])),
    )


def cells(size, _):
    """counts of 20,000 cells × 20,000 genes to 50 scores | scanpy"""
    import scanpy
    import scipy.sparse as sp

    counts = make(Workload(20_000, 20_000, 50, "sparse", density=0.03)).astype(np.float32)
    counts = sp.csr_matrix(sp.vstack([counts] * size))

    def with_scanpy():
        held = scanpy.AnnData(counts.copy())
        scanpy.pp.normalize_total(held, target_sum=10_000)
        scanpy.pp.log1p(held)
        scanpy.pp.highly_variable_genes(held, n_top_genes=2000)
        scanpy.pp.pca(held, 50)

    return lambda: eigenlens.pca(counts, 50, prepare=["total:10000", "log1p", "top:2000"]).scores, with_scanpy


def clusters(size, _):
    """1,000,000 × 20 in five groups | PCA and KMeans, told the number"""
    from sklearn.cluster import KMeans

    rng, n = np.random.default_rng(1), 1_000_000 * size
    table = rng.standard_normal((n, 20))
    table[np.arange(n), rng.integers(0, 5, n)] += 6
    return (
        lambda: eigenlens.cluster(eigenlens.pca(table, 4)).labels,
        lambda: KMeans(5, n_init=3, random_state=0).fit_predict(PCA(4).fit_transform(table)),
    )


def polychoric(size, folder):
    """2,800 answers to 25 items of six points | R's psych"""
    latent = make(Workload(2800 * size, 25, 5))
    answers = np.digitize((latent - latent.mean(axis=0)) / latent.std(axis=0), [-1.4, -0.7, 0, 0.6, 1.3]) + 1
    np.savetxt(folder / "answers.txt", answers, "%d")
    program = (
        "suppressMessages(library(psych)); x <- read.table('answers.txt');"
        "cat(system.time(eigen(polychoric(x, progress = FALSE)$rho))[['elapsed']])"
    )

    def with_psych():
        """R times itself, so that its start is not counted."""
        done = subprocess.run(["Rscript", "-e", program], cwd=folder, capture_output=True, check=True)
        return float(done.stdout.split()[-1])

    has_psych = shutil.which("Rscript") and not subprocess.call(["Rscript", "-e", "library(psych)"])
    return lambda: eigenlens.pca(answers, polychoric=True).loadings, with_psych if has_psych else None


def report(size, folder):
    """the command with a report, on 200 × 9 | the command without one"""
    pd.DataFrame(make(Workload(200 * size, 9, 2)).round(2)).add_prefix("v").to_csv(
        folder / "t.csv", index=False
    )

    def command(*options):
        words = [sys.executable, "-m", "eigenlens", "analyze", "t.csv", *options]
        return lambda: subprocess.run(words, cwd=folder, capture_output=True, check=True)

    return command("--report", "t.html"), command()


JOBS = {job.__name__.replace("_", "-"): job for job in (many_files, cells, clusters, polychoric, report)}


def _seconds(way):
    time.sleep(0.3)  # until BLAS's threads have stopped spinning
    start = time.perf_counter()
    answer = way()
    return answer if isinstance(answer, float) else time.perf_counter() - start


def measure(name, size, side):
    """The best time and the peak MB of our way (side 0) or the peer's (1), if that is installed."""
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        if (way := JOBS[name](size, Path(folder))[side]) is None:
            return None
        first, peak = with_peak_memory(lambda: _seconds(way))
        times = [first]
        while size == 1 and len(times) < 4 and (len(times) < 2 or sum(times) < _PATIENCE_SECONDS):
            times.append(_seconds(way))
    return min(times), peak / 1e6


def in_a_new_process(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of: {', '.join(JOBS)} (default: all)")
    chosen = parser.parse_args().jobs or list(JOBS)
    if unknown := set(chosen) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    print("| Job | Peer | Seconds | Times as fast | Peak MB | Our MB at ten times the rows |")
    print("|---|---|--:|--:|--:|--:|")
    for name in chosen:
        ours, theirs, larger = (in_a_new_process(name, *each) for each in ((1, 0), (1, 1), (10, 0)))
        theirs = theirs or (np.nan, np.nan)
        figures = (
            f"{ours[0]:.3f} / {theirs[0]:.3f} | {theirs[0] / ours[0]:.2f} | {ours[1]:,.0f} / {theirs[1]:,.0f}"
        )
        print(f"| `{name}`: {JOBS[name].__doc__} | {figures} | {larger[1]:,.0f} |", flush=True)
