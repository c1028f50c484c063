"""Matrix Market files. Their cells come in any order, so the matrix is loaded, and stays sparse."""

import io
import re
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import mminfo, mmread

from eigenlens._engine import memory
from eigenlens._engine.matrices import is_sparse
from eigenlens._read.formats.stored import StoredReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.tabular import array_schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy


def open_mtx(file: InputFile, *, transpose: bool) -> StoredReader:
    memory.require(file.size / 4, say("files.turning", file=file.name), say("sources.as_h5ad"))
    content = file.start(file.size)
    try:
        n, p, entries = mminfo(io.BytesIO(content))[:3]
        memory.require(4.0 * entries + 10 * (n + p), say("fit.table_of", n=n, p=p), say("sources.as_h5ad"))
        x: Any = mmread(io.BytesIO(_with_whole_values(content)), spmatrix=False)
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
    turn = remedy(say("files.remedy.transpose"), transpose=True)
    note = Note("looks-transposed", "warning", say("sources.genes_in_rows", file=file.name), (), (turn,))
    stored = x.nnz if is_sparse(x) else None
    schema = array_schema(n, p, x.dtype, origin=file.name, notes=(note,) * is_turned, entries=stored)
    return StoredReader(schema, partial(nullcontext, x.tocsr() if is_sparse(x) else x))


def _with_whole_values(content: bytes) -> bytes:
    """SciPy keeps only the readable start of a value: 1,5 is 1, and so is 1e+05 under "integer"."""
    header = re.match(rb"(?:\s*%.*\n)*\s*.*\n?", content)
    if not (body := content[header.end() if header else 0 :]).translate(None, b"0123456789- \t\r\n"):
        return content
    np.loadtxt(io.BytesIO(body), comments="%")  # it refuses what is no number
    return re.sub(rb"(?i)\A(.*?) (?:unsigned-)?integer", rb"\1 real", content)
