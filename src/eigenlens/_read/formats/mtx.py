"""Matrix Market files. Their cells come in any order, so the matrix is loaded, and stays sparse."""

import io
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from scipy.io import mminfo, mmread

from eigenlens._engine import memory
from eigenlens._engine.matrices import is_sparse
from eigenlens._read.containers.stored import StoredReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.tabular import Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note


def open_mtx(file: InputFile, *, transpose: bool) -> StoredReader:
    def source() -> Any:
        return io.BytesIO(file.source) if isinstance(file.source, bytes) else file.source

    with file.unchanged():
        try:
            n, p, entries = mminfo(source())[:3]
            memory.require(
                4.0 * entries + 10 * (n + p), say("fit.table_of", n=n, p=p), say("sources.as_h5ad")
            )
            x: Any = mmread(source(), spmatrix=False)
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise damaged(file, "Matrix Market", error) from error
    if x.dtype.kind == "c":
        raise InputError(say("files.not_a_matrix", file=file.name, shape=str(x.shape), type=str(x.dtype)))
    x = x.T if transpose else x
    n, p = x.shape
    # 10x Genomics writes a line per gene, and lists the cells in a file beside it.
    is_turned = not transpose and any(Path(file.name).parent.glob("*barcodes.tsv*"))
    schema = Schema(
        [f"x{position}" for position in range(1, p + 1)],
        [x.dtype] * p,
        n,
        named=False,
        origin=file.name,
        notes=(Note("looks-transposed", "warning", say("sources.genes_in_rows", file=file.name)),)
        * is_turned,
        entries=x.nnz if is_sparse(x) else None,
    )
    return StoredReader(schema, partial(nullcontext, x.tocsr() if is_sparse(x) else x))
