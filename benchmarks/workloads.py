"""The tables that the benchmark fits. Each is made from a fixed seed and written to a folder once."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp


@dataclass(frozen=True)
class Workload:
    n: int
    p: int
    k: int | None
    form: str = "dense"  # or frame, sparse, csv, parquet, dask
    dtype: str = "float64"
    scale: bool = False
    density: float = 1.0
    offset: float = 0.0
    job: str = "scores"  # the fit and its scores; or "fit" alone; or "row", the scores of one new row
    repeats: int = 1

    def describe(self):
        details = [
            f"{self.n:,} × {self.p:,}",
            f"k = {self.k or 'all'}",
            "float32" * (self.dtype == "float32"),
            "scaled" * self.scale,
            f"{self.density:.0%} filled" * (self.density < 1),
            f"+{self.offset:g}" * (self.offset > 0),
            {"scores": "", "fit": "fit only", "row": "one new row"}[self.job],
            f"{self.repeats:,} times" * (self.repeats > 1),
        ]
        return ", ".join(filter(None, details))


WORKLOADS = {
    "tall": Workload(1_000_000, 100, 10),
    "tall-scaled": Workload(1_000_000, 100, 10, scale=True),
    "frame": Workload(1_000_000, 100, 10, "frame"),
    "offset": Workload(200_000, 100, 10, offset=1e9),
    "narrow": Workload(5_000_000, 10, None),
    "embeddings": Workload(200_000, 768, 128, dtype="float32"),
    "small": Workload(60, 8, 2, repeats=1000),
    "small-frame": Workload(60, 8, 2, "frame", repeats=1000),
    "one-row": Workload(2000, 384, 64, dtype="float32", job="row", repeats=5000),
    "wide": Workload(500, 50_000, None),
    "wide-few": Workload(1000, 50_000, 10),
    "square": Workload(5000, 2000, None),
    "large": Workload(20_000, 10_000, 20, dtype="float32"),
    "sparse": Workload(100_000, 2000, 50, "sparse", density=0.08),
    "sparse-wide": Workload(50_000, 20_000, 50, "sparse", density=0.02),
    "csv": Workload(1_000_000, 50, 10, "csv", job="fit"),
    "parquet": Workload(1_000_000, 50, 10, "parquet", job="fit"),
    "dask": Workload(1_000_000, 100, 10, "dask", job="fit"),
}


def make(workload):
    rng = np.random.default_rng(1)
    return _word_counts(workload, rng) if workload.form == "sparse" else _factors_and_noise(workload, rng)


def _factors_and_noise(workload, rng):
    """Up to 64 hidden factors, the j-th with variance 1/j in each column, over unit noise."""
    n, p, factors = workload.n, workload.p, min(workload.p, 64)
    pattern = rng.standard_normal((factors, p)) * np.arange(1, factors + 1)[:, None] ** -0.5
    means = workload.offset + 10 * rng.random(p)
    x, step = np.empty((n, p), workload.dtype), max(2**22 // p, 1)
    for start in range(0, n, step):
        rows = min(step, n - start)
        x[start : start + rows] = (
            rng.standard_normal((rows, factors)) @ pattern + rng.standard_normal((rows, p)) + means
        )
    return x.round(5) if workload.form == "csv" else x


def _word_counts(workload, rng):
    """Documents on 24 topics: half the words come from a common ranking, half from the topic's own."""
    n, p = workload.n, workload.p
    documents = np.repeat(np.arange(n), round(p * workload.density))
    ranks = (p * rng.power(0.5, len(documents))).astype(int)
    words = (ranks + rng.integers(0, 2, len(documents)) * (documents % 24) * (p // 24)) % p
    counts = rng.geometric(0.5, len(documents)).astype(float)
    return sp.csr_array((counts, (documents.astype(np.int32), words.astype(np.int32))), shape=(n, p))


def save(workload, x, folder):
    """Write ``x`` as the contenders will read it, and return the path."""
    suffix = {"sparse": "npz", "csv": "csv", "parquet": "parquet"}.get(workload.form, "npy")
    path = folder / f"table.{suffix}"
    if workload.form == "sparse":
        sp.save_npz(path, x, compressed=False)
    elif workload.form in ("csv", "parquet"):
        import polars as pl

        table = pl.DataFrame(x)
        table.write_csv(path) if workload.form == "csv" else table.write_parquet(path, row_group_size=2**16)
    else:
        np.save(path, x)
    return path


def true_eigenvalues(workload, x):
    """Those of the stored numbers, in float64 and without eigenlens. ``x`` may be overwritten."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    n, p = x.shape
    if workload.form == "sparse":
        mean = x.mean(axis=0)
    else:
        x, mean = x.astype(float, copy=False), np.zeros(p)
        for _ in range(2):  # the second round removes what the first mean's rounding left
            x -= x.mean(axis=0)
        if workload.scale:
            x /= x.std(axis=0, ddof=1)
        if min(n, p) <= 2000:
            return np.linalg.eigvalsh(x.T @ x if n > p else x @ x.T)[::-1][: workload.k or n - 1] / (n - 1)
    scatter = LinearOperator((p, p), lambda v: x.T @ (x @ v) - n * mean * (mean @ v), dtype=float)
    return np.sort(eigsh(scatter, workload.k, tol=1e-12, return_eigenvectors=False))[::-1] / (n - 1)
