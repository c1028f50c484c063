"""Time, peak memory and error of eigenlens and its peers, in one run.

``python benchmarks/run.py [WORKLOAD…]`` prints the Markdown table of docs/performance.md.
Run nothing else meanwhile.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from workloads import WORKLOADS, make, save, true_eigenvalues


def contenders(w):
    """Those that take this kind of input and finish it within about a minute."""
    names = ["eigenlens", "dask-ml" if w.form == "dask" else "scikit-learn"]
    if w.form == "dense" and w.p <= 2000:
        names += ["IncrementalPCA"] * (w.p >= 100) + ["prince"] * (w.k is not None or w.p < 100)
        names += ["one syrk", "one read"] * (w.n >= 100 * w.p and not w.scale and not w.offset)
    elif w.form == "dense" and w.k:
        names += ["prince"]
    return names


def lines(name, folder):
    w = WORKLOADS[name]
    x = make(w)
    path, truth = save(w, x, folder), true_eigenvalues(w, x)
    del x
    ours, title = None, f"`{name}`: {w.describe()}"
    for contender in contenders(w):
        command = [sys.executable, Path(__file__).with_name("contenders.py"), name, contender, path]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            reason = (done.stderr.strip().splitlines() or [f"status {done.returncode}"])[-1]
            yield f"| {title} | {contender} | failed: {reason[:60]} | | | |"
            continue
        found = json.loads(done.stdout)
        ours = ours or found["seconds"]
        values = np.array(found["values"])[: len(truth)]
        rest = f"{found['bytes'] / 1e6:,.0f} | {abs(values / truth - 1).max():.0e}" if len(values) else " | "
        yield f"| {title} | {contender} | {found['seconds']:.2f} | {found['seconds'] / ours:.2f} | {rest} |"
        title = ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(WORKLOADS)} (default: all)")
    chosen = parser.parse_args().workloads or list(WORKLOADS)
    if unknown := set(chosen) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(unknown)}")
    print("| Workload | Tool | Seconds | × our time | Peak MB | Error |\n|---|---|--:|--:|--:|--:|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            for line in lines(name, Path(folder)):
                print(line, flush=True)
