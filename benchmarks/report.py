"""Time and size of the report, for a questionnaire and for a long table.

    python benchmarks/report.py [questionnaire] [long]

Each runs in a new process, so the time includes the imports and the fit, as a user's does.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

# Rows, variables, and the seconds allowed.
CASES = {"questionnaire": (2_800, 25, 10), "long": (1_000_000, 50, 60)}
LARGEST_MB = 3


def measure(n: int, p: int) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    table = rng.normal(size=(n, p))
    table += rng.normal(size=(n, 5)) @ rng.normal(size=(5, p))
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "report.html"), time.perf_counter()
        import eigenlens

        eigenlens.write_report(eigenlens.pca(table, scale=True, progress=False), path, lang="en")
        return time.perf_counter() - start, path.stat().st_size / 1e6


def main() -> int:
    missed = False
    for name in sys.argv[1:] or CASES:
        n, p, allowed = CASES[name]
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, size = process.submit(measure, n, p).result()
        print(f"{n:>9,} x {p}: {seconds:5.1f} s (target {allowed}), {size:.2f} MB (target {LARGEST_MB})")
        missed |= seconds > allowed or size > LARGEST_MB
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
