"""Values that the caller gives one per row, such as weights or labels, put in the order of the rows."""

from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.tabular import Reader, fold, is_in_memory
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError


def count_rows(reader: Reader) -> int:
    if is_in_memory(reader):
        return reader.schema.n_rows
    return int(fold(reader, lambda batch: batch.numbers.shape[0], add))


def computed(given: Any) -> Any:
    """Values for the rows, in memory and with their labels: a pandas Series for a Dask or xarray one."""
    if hasattr(given, "to_series") and hasattr(given, "dims"):
        return given.to_series() if given.ndim == 1 and given.indexes else np.asarray(given)
    return given.compute() if hasattr(given, "dask") else given


def one_per_row(given: Any, values: NDArray[Any], reader: Reader, option: str) -> NDArray[Any]:
    """``values``, which are those of ``given``, in the order of the reader's rows."""
    n = count_rows(reader)
    if values.shape != (n,):
        raise InputError(say("sources.one_per_row", option=option_name(option), shape=str(values.shape), n=n))
    # A Series follows a frame's own index. Positions, or a column of labels, only look like its index.
    if not hasattr(given, "iloc") or reader.ends((), (), 1).index is None:
        return values
    return following(index_of(reader), given.index, values)


def index_of(reader: Reader) -> Any:
    """The whole pandas index of a table that has one."""
    first, *others = fold(reader, lambda batch: [batch.index], add)
    return first.append(others)


def following(index: Any, labels: Any, values: NDArray[Any]) -> NDArray[Any]:
    """``values``, which have these ``labels``, in the order of ``index``; as they are if none is shared."""
    if labels.equals(index):
        return values
    if labels.nlevels != index.nlevels or not (shared := index.isin(labels)).any():
        return values
    if not shared.all():
        lacking, spare = index[~shared].tolist(), labels[~labels.isin(index)].tolist()
        hint = say("sources.spare_labels", labels=spare) if spare else ""
        raise InputError(say("sources.partly_aligned", labels=lacking, hint=hint))
    if not (labels.is_unique and index.is_unique):
        raise InputError(say("fit.unaligned"))
    return np.asarray(values[labels.get_indexer(index)])
