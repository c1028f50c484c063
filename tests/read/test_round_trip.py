"""A random table in a random layout reads back as itself, and any bytes give a table or an InputError."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from saved_tables import analysed, pick, random_table, read, save

from eigenlens import InputError, read_table

PIECES = [
    *',,;;\t\n\n\n\r" |.-%#=()',
    "1",
    "23",
    "4.5",
    "1,250",
    "2020",
    "NA",
    "x",
    "id",
    "kg",
    "注",
    "１",
    "e9",
    "sep=",
]


def assert_reads_back(folder, seed, n_rows):
    table, content = random_table(np.random.default_rng(seed), n_rows)
    found = read(folder, content)
    assert (found.names, found.labels) == (table.names, table.labels)
    np.testing.assert_array_equal(found.values, table.values)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30, 54))
def test_small_table_reads_back(tmp_path, seed):
    assert_reads_back(tmp_path, seed, 4 + seed % 20)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1000, 1004))
def test_streamed_table_reads_back(tmp_path, small_blocks, seed):
    assert_reads_back(tmp_path, seed, 200)


def damaged(rng, content):
    content = bytearray(content)
    for _ in range(rng.integers(1, 6)):
        at = rng.integers(len(content) + 1)
        content[at : at + rng.integers(4)] = pick(rng, pick(rng, *PIECES).encode(), rng.bytes(1), b"")
    return bytes(content)


def fuzzed_text(rng):
    kind = rng.integers(5)
    if kind == 0:
        return rng.bytes(rng.integers(200))
    if kind < 3:
        return "".join(pick(rng, *PIECES) for _ in range(rng.integers(60))).encode()
    return damaged(rng, random_table(rng, int(rng.integers(2, 8)))[1])


def assert_table_or_refusal(path, **options):
    with suppress(InputError):
        table = read_table(path, **options)
        assert len(set(table.columns)) == len(table.columns)
        assert len(analysed(table).values) == len(table.to_pandas()) > 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_any_text_gives_a_table_or_a_refusal(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for _ in range(20):
        options = pick(rng, {}, {}, {}, {"header": int(rng.integers(3))}, {"separator": pick(rng, *", ;")})
        assert_table_or_refusal(save(tmp_path, fuzzed_text(rng)), **options)


@pytest.mark.parametrize("kind", ["xlsx", "npy", "parquet"])
def test_a_damaged_binary_file_gives_a_table_or_a_refusal(tmp_path, kind):
    rng, stream = np.random.default_rng(0), io.BytesIO()
    frame = pd.DataFrame(rng.normal(size=(6, 3)), columns=list("abc"))
    {"xlsx": frame.to_excel, "parquet": frame.to_parquet, "npy": lambda to: np.save(to, frame)}[kind](stream)
    for _ in range(15):
        assert_table_or_refusal(save(tmp_path, damaged(rng, stream.getvalue()), f"table.{kind}"))
