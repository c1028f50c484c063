"""Time and size of the report, for a small table, a questionnaire and a long table.

    python benchmarks/report.py [small] [questionnaire] [long]

Each runs in a new process, so the time includes the imports and the fit, as a user's does.
"""

import subprocess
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
MOST_TIMES_PLAIN = 5
"""For a small table, the command with --report against the command without."""


def simulated(n: int, p: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    table = rng.normal(size=(n, p))
    table += rng.normal(size=(n, 5)) @ rng.normal(size=(5, p))
    return table


def measure_small(repeats: int = 5) -> tuple[float, float]:
    """The least seconds that the command takes on 50 x 5, without a report and with one."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "table.csv"), simulated(50, 5), "%.3f", ",", header="a,b,c,d,e", comments="")

        def seconds(*options: str) -> float:
            command = [sys.executable, "-m", "eigenlens", "analyze", "table.csv", "--scale", *options]
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            return time.perf_counter() - start

        plain, report = np.min([(seconds(), seconds("--report", "r.html")) for _ in range(repeats)], axis=0)
    return plain, report


def measure(n: int, p: int) -> tuple[float, float]:
    table = simulated(n, p)
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "report.html"), time.perf_counter()
        import eigenlens

        eigenlens.write_report(eigenlens.pca(table, scale=True, progress=False), path, lang="en")
        return time.perf_counter() - start, path.stat().st_size / 1e6


def main() -> int:
    missed = False
    for name in sys.argv[1:] or ["small", *CASES]:
        if name == "small":
            plain, report = measure_small()
            ratio = f"{report / plain:.1f} times the plain analysis (target {MOST_TIMES_PLAIN})"
            print(f"{50:>9,} x  5: {report:5.1f} s, {ratio}")
            missed |= report > MOST_TIMES_PLAIN * plain
            continue
        n, p, allowed = CASES[name]
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            seconds, size = process.submit(measure, n, p).result()
        print(f"{n:>9,} x {p}: {seconds:5.1f} s (target {allowed}), {size:.2f} MB (target {LARGEST_MB})")
        missed |= seconds > allowed or size > LARGEST_MB
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
