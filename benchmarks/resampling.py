"""Time `bootstrap` and `choose_components` against a plain bootstrap loop over scikit-learn's PCA.

    python benchmarks/resampling.py [TABLE.csv]

Without a file, the table is a simulated questionnaire of 2,436 respondents and 25 six-point items.
Every eigenlens timing includes a new fit, so that nothing is carried over from an earlier round.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA

import eigenlens

COMPONENTS = 5
RESAMPLES = 1000
ROUNDS = 5


def questionnaire() -> np.ndarray:
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(2436, COMPONENTS)).repeat(5, axis=1)
    return np.clip(np.round(3.5 + traits * np.linspace(1.2, 0.6, 25) + rng.normal(size=traits.shape)), 1, 6)


def plain_loop(x: np.ndarray) -> None:
    """The least that the loop can do: the table is standardised once, and no interval is computed."""
    rng, z = np.random.default_rng(0), (x - x.mean(axis=0)) / x.std(axis=0)
    for _ in range(RESAMPLES):
        PCA(COMPONENTS).fit(z[rng.integers(len(z), size=len(z))])


def seconds(job: Callable[[], object]) -> float:
    time.sleep(0.3)  # the last job's idle BLAS threads spin for a moment, and would slow this one
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", nargs="?", help="a CSV file of numbers; its complete rows are used")
    path = parser.parse_args().table
    x = eigenlens.read_table(path).to_pandas().select_dtypes("number").dropna() if path else questionnaire()
    x = np.ascontiguousarray(x, dtype=float)
    jobs = {
        "scikit-learn loop": lambda: plain_loop(x),
        "bootstrap": lambda: eigenlens.bootstrap(eigenlens.pca(x, COMPONENTS, scale=True), RESAMPLES),
        "choose_components": lambda: eigenlens.choose_components(eigenlens.pca(x, COMPONENTS, scale=True)),
    }
    # The jobs take turns, so that a busy moment falls on all alike. The first round only warms up.
    times = np.median([[seconds(job) for job in jobs.values()] for _ in range(ROUNDS + 1)][1:], axis=0)
    print(f"{len(x):,} x {x.shape[1]}, {RESAMPLES:,} resamples, median of {ROUNDS} rounds")
    for name, taken, goal in zip(jobs, times, ["", "(goal: 5)", "(goal: 1)"], strict=True):
        print(f"{name:<20}{taken:7.3f} s {times[0] / taken:6.1f} times as fast {goal}")


if __name__ == "__main__":
    main()
