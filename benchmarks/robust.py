"""Time a robust fit against scikit-learn's MinCovDet, and count the mistakes of each.

    python benchmarks/robust.py

The table has 10,000 rows of 20 correlated normal columns, and a tenth of its rows are moved off their
plane. MinCovDet's outliers are the rows past the same limit, χ² at 1 − 0.05 / n.
"""

import numpy as np
from resampling import seconds
from scipy import stats
from sklearn.covariance import MinCovDet

import eigenlens

ROWS, COLUMNS, OUTLIERS = 10_000, 20, 1000
ROUNDS = 3


def table() -> np.ndarray:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, 3)) @ rng.normal(size=(3, COLUMNS)) + rng.normal(size=(ROWS, COLUMNS))
    x[:OUTLIERS] += 4 * rng.choice([-1, 1], COLUMNS)
    return x


def by_eigenlens(x: np.ndarray) -> set[int]:
    notes = eigenlens.pca(x, robust=True).notes
    return {int(row) for note in notes if note.code == "rows-set-aside" for row in note.subjects}


def by_scikit_learn(x: np.ndarray) -> set[int]:
    distances = MinCovDet(random_state=0).fit(x).dist_
    return set(np.flatnonzero(distances > stats.chi2.isf(0.05 / ROWS, COLUMNS)).tolist())


def main() -> None:
    x, planted = table(), set(range(OUTLIERS))
    jobs = {"MinCovDet": by_scikit_learn, "robust=True": by_eigenlens}
    found = [job(x) for job in jobs.values()]  # which also warms up
    times = np.median(
        [[seconds(lambda job=job: job(x)) for job in jobs.values()] for _ in range(ROUNDS)], axis=0
    )
    print(f"{ROWS:,} x {COLUMNS}, {OUTLIERS:,} outliers, median of {ROUNDS} rounds (goal: 5 times as fast)")
    for name, taken, rows in zip(jobs, times, found, strict=True):
        mistakes = f"{len(planted - rows)} missed, {len(rows - planted)} wrongly set aside"
        print(f"{name:<14}{taken:7.3f} s {times[0] / taken:6.1f} times as fast; {mistakes}")


if __name__ == "__main__":
    main()
