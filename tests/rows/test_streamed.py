"""Files that are read in several batches give the answer of the whole table."""

import numpy as np
import polars as pl
import pytest
from oracles import assert_close, assert_promise, by_svd, correlated
from refusals import refused

from eigenlens import pca

N = 400_000


@pytest.fixture(scope="module")
def x():
    return correlated(N, 4) + 1e7 + np.linspace(0, 4, N)[:, None]


def write(path, x, order="abcd"):
    table = pl.DataFrame(x, schema=list("abcd")).select(list(order))
    {".csv": table.write_csv, ".parquet": table.write_parquet, ".npy": lambda to: np.save(to, x)}[
        path.suffix
    ](path)
    return path


@pytest.mark.slow
@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(("suffix", "step"), [(".csv", 1000), (".parquet", 1), (".npy", 1)])
def test_one_file(tmp_path, x, suffix, step):
    n = len(x := x[::step])
    result = pca(write(tmp_path / f"x{suffix}", x), exclude_rows=[n - 2])
    rest = np.delete(x, n - 2, axis=0)
    assert_promise(result, by_svd(rest))
    assert result.scores.index[-2:].tolist() == [n - 3, n - 1]
    assert_close(result.scores[::99], pca(rest).transform(rest[::99]))


@pytest.mark.slow
def test_several_files_and_a_second_pass(tmp_path, x):
    x = np.column_stack([x[:, :3], x[:, 0] + 1e-5 * x[:, 3]])
    result = pca([write(tmp_path / "1.parquet", x[:999]), write(tmp_path / "2.parquet", x[999:], "dbca")])
    assert result.solver == "qr"
    assert_promise(result, by_svd(x))


def test_a_rewritten_file_is_noticed(tmp_path, x):
    result = pca(write(tmp_path / "x.parquet", x[:200_000]))
    write(tmp_path / "x.parquet", x[:50])
    with refused("files.changed"):
        _ = result.scores


@pytest.mark.slow
def test_short_batches_of_a_wide_file_are_joined(tmp_path):
    x = correlated(900, 60)
    paths = [tmp_path / f"{i}.npy" for i in range(30)]
    for path, rows in zip(paths, np.split(x, 30), strict=True):
        np.save(path, rows)
    result = pca(paths, weights=np.arange(900) % 2)
    assert result._fit.source.reduce(lambda part: [len(part)], list.__add__, square=True) == [60] * 7 + [30]
    assert_promise(result, by_svd(x[1::2]))
