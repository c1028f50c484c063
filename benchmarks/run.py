"""Time, peak memory and error of eigenlens and its peers, in one run.

``python benchmarks/run.py [WORKLOAD…]`` prints the Markdown table of docs/performance.md.
Run nothing else meanwhile.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from workloads import WORKLOADS, make, save, true_eigenvalues


def peers(w, more):
    """Those that take this kind of input and finish it within about a minute."""
    names = ["dask-ml" if w.form == "dask" else "scikit-learn"]
    names += ["faiss"] * (w.dtype == "float32" and w.p <= 2000)
    if more and w.form == "dense" and w.repeats == 1:
        names += ["IncrementalPCA"] * (100 <= w.p <= 2000) + ["prince"] * (w.k is not None or w.p < 100)
    return names


def measured(name, w, contender, path, truth):
    """Seconds, peak MB and error; or the reason why the contender failed."""
    command = [sys.executable, Path(__file__).with_name("contenders.py"), name, w.job, contender, path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return (done.stderr.strip().splitlines() or [f"status {done.returncode}"])[-1][:60]
    found = json.loads(done.stdout)
    return found["seconds"], found["bytes"] / 1e6, abs(found["values"][: len(truth)] / truth - 1).max()


def lines(name, w, folder, more):
    x = make(w)
    path, truth = save(w, x, folder), true_eigenvalues(w, x)
    del x
    title, ours = f"`{name}`: {w.describe()}", measured(name, w, "eigenlens", path, truth)
    for peer in peers(w, more):
        theirs = ours if isinstance(ours, str) else measured(name, w, peer, path, truth)
        if isinstance(theirs, str):
            yield f"| {title} | {peer} | failed: {theirs} | | | |"
            continue
        (a, b), memory, errors = zip(ours, theirs, strict=True)
        cells = f"{a:.2f} / {b:.2f}", f"{b / a:.1f}", "{:,.0f} / {:,.0f}".format(*memory)
        yield f"| {title} | {peer} | {' | '.join(cells)} | {errors[0]:.0e} / {errors[1]:.0e} |"
        title = ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of: {', '.join(WORKLOADS)} (default: all)")
    parser.add_argument("--fit-only", action="store_true", help="leave out the scores")
    parser.add_argument("--more-peers", action="store_true", help="add IncrementalPCA and prince (slow)")
    arguments = parser.parse_args()
    chosen = arguments.workloads or list(WORKLOADS)
    if unknown := set(chosen) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(unknown)}")
    print("| Workload | Peer | Seconds | Times as fast | Peak MB | Error |\n|---|---|--:|--:|--:|--:|")
    for name in chosen:
        w = WORKLOADS[name]
        w = replace(w, job="fit") if arguments.fit_only and w.job == "scores" else w
        with tempfile.TemporaryDirectory() as folder:
            for line in lines(name, w, Path(folder), arguments.more_peers):
                print(line, flush=True)
