"""Values that the caller gives one per row, such as weights or labels, put in the order of the rows."""

from collections.abc import Iterator
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.containers.label_texts import are_labels, join_keys
from eigenlens._read.containers.wrappers import WrappingReader
from eigenlens._read.tabular import Reader, fold, is_in_memory
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError

_COLUMNS_TRIED, _ROWS_TRIED = 20, 20


def count_rows(reader: Reader) -> int:
    if is_in_memory(reader):
        return reader.schema.n_rows
    return int(fold(reader, lambda batch: batch.numbers.shape[0], add))


def computed(given: Any) -> Any:
    """Values for the rows, in memory and with their labels: a pandas Series for a Dask or xarray one."""
    if hasattr(given, "to_series") and hasattr(given, "dims"):
        return given.to_series() if given.ndim == 1 and given.indexes else np.asarray(given)
    return given.compute() if hasattr(given, "dask") else given


def one_per_row(
    given: Any, values: NDArray[Any], reader: Reader, option: str, label: int | None = None
) -> NDArray[Any]:
    """``values``, which are those of ``given``, in the order of the reader's rows.

    A Series is matched by its index: to the table's own, or to the cells of the column ``label``.
    """
    n = count_rows(reader)
    if hasattr(given, "iloc") and values.ndim == 1 and (len(values) == n or are_labels(given.index)):
        values = _matched(list(_labellings(reader, label, given.index)), given.index, values)
    if values.shape != (n,):
        raise InputError(say("sources.one_per_row", option=option_name(option), shape=str(values.shape), n=n))
    return values


def index_of(reader: Reader) -> Any:
    """The whole pandas index of a table that has one."""
    first, *others = fold(reader, lambda batch: [batch.index], add)
    return first.append(others)


def _labellings(reader: Reader, label: int | None, wanted: Any) -> Iterator[Any]:
    """Each pandas index that names the reader's rows, and to which the index ``wanted`` may refer."""
    import pandas as pd

    earlier = reader.before_labelling() if isinstance(reader, WrappingReader) else None
    if earlier is not None:
        yield from _labellings(earlier, earlier.schema.label, wanted)
    # The positions that a Series has by default say nothing about numbers that the caller chose as labels.
    if reader.ends((), (), 1).index is not None and (earlier is None or are_labels(wanted)):
        yield index_of(reader)
    for k in _naming_columns(reader, label, wanted) if are_labels(wanted) else ():
        cells: Any = np.concatenate(fold(reader, lambda batch: [batch.texts[0]], add, texts=[k]))
        yield pd.Index(cells, dtype=object, name=reader.schema.names[k], tupleize_cols=False)


def _naming_columns(reader: Reader, label: int | None, wanted: Any) -> list[int]:
    """The column of labels, one named like the index ``wanted``, and those of text that hold its labels."""
    schema = reader.schema
    columns = [label, *(k for k, name in enumerate(schema.names) if name == wanted.name)]
    texts = [k for k, kind in enumerate(schema.types) if kind is None][:_COLUMNS_TRIED]
    if texts and wanted.dtype.kind not in "iu":
        known, first = set(join_keys(wanted)), reader.ends((), texts, _ROWS_TRIED).texts
        columns += [k for k, cells in zip(texts, first, strict=True) if known.issuperset(join_keys(cells))]
    return [k for k in dict.fromkeys(columns) if k is not None]


def following(index: Any, labels: Any, values: NDArray[Any]) -> NDArray[Any]:
    """``values``, which have these ``labels``, in the order of ``index``."""
    return _matched([index], labels, values)


def _matched(indexes: list[Any], labels: Any, values: NDArray[Any]) -> NDArray[Any]:
    """``values`` in the order of the first index that ``labels`` cover; one of their name is tried first.

    They keep their order if no label is shared and one side has only numbers, which may be positions.
    """
    lacking: list[Any] = []
    spare: list[Any] = []
    for index in sorted(indexes, key=lambda index: labels.name is None or index.name != labels.name):
        own, theirs = _comparable(index, labels)
        if theirs.equals(own):
            return values
        shared = own.isin(theirs)
        if shared.all():
            if not theirs.is_unique:
                raise InputError(say("fit.unaligned"))
            return np.asarray(values[theirs.get_indexer(own)])
        if shared.any() or not (lacking or "integer" in (index.inferred_type, labels.inferred_type)):
            lacking, spare = own[~shared].tolist(), theirs[~theirs.isin(own)].tolist()
    if lacking:
        hint = say("sources.spare_labels", labels=spare) if spare else ""
        raise InputError(say("sources.partly_aligned", labels=lacking, hint=hint))
    return values


def _comparable(index: Any, labels: Any) -> tuple[Any, Any]:
    """Both as they are if that pairs them up, and else as text, which is how a file holds 7 or a date."""
    import pandas as pd

    is_alike = index.nlevels == labels.nlevels and index.dtype == labels.dtype
    if is_alike and (index.equals(labels) or index.isin(labels).all()):
        return index, labels
    return pd.Index(join_keys(index)), pd.Index(join_keys(labels))
