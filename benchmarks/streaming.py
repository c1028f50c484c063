"""Peak memory of a streamed table, and of one ten times as long.

``python benchmarks/streaming.py`` prints the Markdown table of docs/performance.md. It needs about 5 GB of
free disk. A source is a function from blocks of rows and a scratch folder to a process that fits them.
"""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import repeat
from pathlib import Path

import anndata
import h5py
import polars as pl
import scipy.sparse as sp
import zarr
from contenders import with_peak_memory
from workloads import Workload, make

BLOCK = Workload(10_000, 50, 10, "csv")
N_ROWS = 1_000_000
_ANALYZE = ["-m", "eigenlens", "analyze", "-k", "10", "--json"]


def _in_python(*lines):
    """The lines leave the table in ``data``."""
    return ["-c", "\n".join([*lines, "import eigenlens", "eigenlens.pca(data, 10)"])]


def csv(block, n_blocks, folder):
    """CSV: `analyze`; with `--scores`"""
    pl.concat(repeat(pl.DataFrame(block), n_blocks), rechunk=False).write_csv(folder / "t.csv")
    return [[*_ANALYZE, "t.csv"], [*_ANALYZE, "t.csv", "--scores", "s.parquet"]]


def parquet(block, n_blocks, folder):
    """Parquet: `analyze`; with `--scores`"""
    table = pl.concat(repeat(pl.DataFrame(block), n_blocks), rechunk=False)
    table.write_parquet(folder / "t.parquet", row_group_size=2**16)
    return [[*_ANALYZE, "t.parquet"], [*_ANALYZE, "t.parquet", "--scores", "s.parquet"]]


def vectors(block, n_blocks, folder):
    """A folder of float32 vectors in Parquet: `analyze`; `transform` to .npy"""
    (folder / "parts").mkdir()
    lists = pl.DataFrame({"vector": block.astype("float32")}).select(pl.col("vector").arr.to_list())
    for number in range(n_blocks // 10):
        pl.concat(repeat(lists, 10)).write_parquet(folder / "parts" / f"{number}.parquet")
    return [
        [*_ANALYZE, "parts", "--save", "m.json"],
        ["-m", "eigenlens", "transform", "m.json", "parts", "-o", "s.npy"],
    ]


def generator(block, n_blocks, _):
    """A generator of 10,000 rows at a time"""
    rows = f"data = (numpy.random.default_rng(i).normal(size={block.shape}) for i in range({n_blocks}))"
    return [_in_python("import numpy", rows)]


def _filled(create, block, n_blocks):
    n, p = block.shape
    stored = create(shape=(n * n_blocks, p), dtype="f8", chunks=block.shape)
    for start in range(0, n * n_blocks, n):
        stored[start : start + n] = block


def stored_arrays(block, n_blocks, folder):
    """h5py; zarr, in chunks of 10,000 rows"""
    with h5py.File(folder / "t.h5", "w") as file:
        _filled(partial(file.create_dataset, "x"), block, n_blocks)
    _filled(partial(zarr.open_array, folder / "t.zarr", mode="w"), block, n_blocks)
    return [
        _in_python("import h5py", "data = h5py.File('t.h5')['x']"),
        _in_python("import zarr", "data = zarr.open_array('t.zarr')"),
    ]


def h5ad(_, n_blocks, folder):
    """.h5ad, with a tenth of those rows and 1,000 columns, 5% filled"""
    counts = sp.csr_matrix(make(Workload(1000, 1000, 10, "sparse", density=0.05)))
    anndata.AnnData(sp.vstack([counts] * n_blocks)).write_h5ad(folder / "t.h5ad")
    return [[*_ANALYZE, "t.h5ad"]]


def peaks(source, n_rows):
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, capture_output=True, check=True)
        for words in source(make(BLOCK), n_rows // BLOCK.n, Path(folder)):
            yield with_peak_memory(partial(run, [sys.executable, *words]))[1] / 1e6


if __name__ == "__main__":
    sizes = N_ROWS, 10 * N_ROWS
    print(f"| Source | {sizes[0]:,} rows | {sizes[1]:,} rows |\n|---|--:|--:|")
    for source in csv, parquet, vectors, generator, stored_arrays, h5ad:
        cells = ("; ".join(f"{peak:,.0f}" for peak in peaks(source, n_rows)) for n_rows in sizes)
        print(f"| {source.__doc__} | {' | '.join(cells)} |", flush=True)
