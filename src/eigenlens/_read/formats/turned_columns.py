"""``transpose=True`` for a format that stores a type with each column."""

from dataclasses import replace

import numpy as np
import polars as pl

from eigenlens._read.batching import joined
from eigenlens._read.formats.pandas_metadata import PandasMetadata
from eigenlens._read.formats.typed_columns import TypedReader
from eigenlens._read.input_file import InputFile
from eigenlens._read.layout.grid import layout_note
from eigenlens._read.layout.identifiers import UNNAMED, distinct
from eigenlens._read.layout.layout import NoTableError
from eigenlens._read.layout.turning import heads_variables, require_memory
from eigenlens._read.tabular import Reader
from eigenlens._text import say


def turned_reader(reader: Reader, file: InputFile) -> TypedReader:
    """The table with its rows as columns. Text other than the variables' names has no place there."""
    schema = reader.schema
    is_key = heads_variables(schema.names[0])
    texts = [k for k, kind in enumerate(schema.types) if kind is None]
    # The variables' names are in the first of these columns. A frame's row numbers are the last choice.
    keys = [*(k for k in schema.index if k in texts), *([0] if is_key else []), *texts, *schema.index]
    numbers = [k for k, kind in enumerate(schema.types) if kind is not None and k not in keys]
    if not numbers:
        raise NoTableError(say("files.no_table", where=schema.origin))
    require_memory(3.0 * schema.n_rows * len(numbers), str(schema.origin))
    whole = joined(list(reader.batches(numbers, keys[:1])))
    labels = whole.texts[0] if whole.texts else [None] * schema.n_rows
    names = distinct(["" if label is None else str(label) for label in labels])
    cases = pl.Series([schema.names[k] for k in numbers])
    columns = dict(zip(names, np.ascontiguousarray(whole.numbers), strict=True))
    label = distinct([*names, UNNAMED])[-1]
    frame = pl.LazyFrame({label: cases, **columns})
    result = TypedReader(frame, file, about=PandasMetadata(index=(label,)))
    note = layout_note(file.name, [say("files.read.transposed")])
    result.schema = replace(result.schema, unnamed=(0,), notes=(note,))
    return result
