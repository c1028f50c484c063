"""The reader of Dask arrays and frames. The work goes to the partitions; the rows stay where they are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

from eigenlens._engine.matrices import is_sparse
from eigenlens._engine.threads import single_threaded_blas
from eigenlens._read.containers.arrays import ArrayReader, InMemoryReader
from eigenlens._read.containers.frames import PandasReader
from eigenlens._read.tabular import Batch, array_schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.progress import task

T = TypeVar("T")
_FAN_IN = 8
_ROWS_IF_UNKNOWN = 1_000_000
"""Per partition. Counting would cost a pass, and the number only steers the choice of solver."""
_SHARE_IF_SPARSE = 0.05
"""Of the cells that are stored. It is a guess for the same reason."""


class DaskReader:
    def __init__(self, data: Any) -> None:
        self._is_frame = hasattr(data, "columns")
        self._columns = data.columns if self._is_frame else None
        if self._is_frame:
            # Dask may fuse partitions, and only an optimised frame has the divisions of those it will have.
            self._data = data.optimize()
            self._partitions = self._data.to_delayed()
            n = _ROWS_IF_UNKNOWN * len(self._partitions)
            self.schema = replace(PandasReader(data._meta).schema, n_rows=n, access="cluster")  # noqa: SLF001
            return
        n, p = data.shape
        if np.isnan(p):
            raise InputError(say("fit.unknown_width"))
        self._data = data if data.numblocks[1] == 1 else data.rechunk({1: -1})
        self._partitions = list(self._data.to_delayed().ravel())
        n = _ROWS_IF_UNKNOWN * len(self._partitions) if np.isnan(n) else n
        entries = int(_SHARE_IF_SPARSE * n * p) if is_sparse(data._meta) else None  # noqa: SLF001
        self.schema = array_schema(n, p, data.dtype, access="cluster", entries=entries)

    @cached_property
    def _starts(self) -> list[int]:
        """The position of each partition's first row. For a frame, this takes a pass."""
        import dask

        lengths: Any = [np.nan] if self._is_frame else self._data.chunks[0]
        if np.isnan(lengths).any():
            lengths = dask.compute(*(partition.shape[0] for partition in self._partitions))
        return list(accumulate(lengths[:-1], initial=0))

    def _tasks(
        self, work: Callable[[Batch, int], Any], numbers: Sequence[int], texts: Sequence[int], placed: bool
    ) -> list[Any]:
        """``work(batch, position of its first row)`` for each partition; that is 0 unless ``placed``."""
        import dask

        columns = self._columns  # the job is sent to the workers, and must not hold the reader

        def job(partition: Any, start: int) -> Any:
            return work(_whole(partition, columns, numbers, texts), start)

        # One copy of the job for all the tasks, since it may hold p × k numbers.
        shared, run = dask.delayed([job], traverse=False), dask.delayed(_run, name="eigenlens")
        starts = self._starts if placed else [0] * len(self._partitions)
        return [
            run(shared, partition, start) for partition, start in zip(self._partitions, starts, strict=True)
        ]

    def reduce(
        self,
        work: Callable[[Batch, int], T],
        merge: Callable[[T, T], T],
        numbers: Sequence[int],
        texts: Sequence[int],
        placed: bool,
    ) -> T:
        """Merge the partitions' results as a tree, so that only the root reaches the client."""
        import dask

        level = self._tasks(work, numbers, texts, placed)
        join = dask.delayed(_merge_all, name="eigenlens-merge")
        while len(level) > 1:
            level = [join(merge, *level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
        with task(say("fit.on_cluster")), single_threaded_blas():
            result: T = level[0].compute()
        return result

    def lazy_table(
        self,
        work: Callable[[Batch, int], Any],
        empty: Any,
        numbers: Sequence[int],
        texts: Sequence[int],
        placed: bool,
        rows_kept: bool,
        label_type: Any = None,
    ) -> Any:
        """The pandas frames that ``work`` returns, as one collection; an array for an array of floats."""
        import dask.array as da
        import dask.dataframe as dd

        is_bare_array = not self._is_frame and label_type is None
        if is_bare_array and all(dtype.kind == "f" for dtype in empty.dtypes):
            pieces = self._tasks(lambda batch, start: work(batch, start).to_numpy(), numbers, texts, placed)
            lengths = self._data.chunks[0] if rows_kept else [np.nan] * len(pieces)
            shapes = [(length, empty.shape[1]) for length in lengths]
            return da.concatenate(
                [da.from_delayed(*piece, float) for piece in zip(pieces, shapes, strict=True)]
            )
        if is_bare_array:
            return dd.from_delayed(self._tasks(work, numbers, texts, placed=True), empty, verify_meta=False)
        if not texts and label_type is None:
            divisions = self._data.divisions if self._data.known_divisions else None
            pieces, meta = self._tasks(work, numbers, texts, placed), empty.set_axis(self._data._meta.index)  # noqa: SLF001
            return dd.from_delayed(pieces, meta, divisions, verify_meta=False)
        # Parquet needs the labels to have one declared type in every partition, also in an empty one.
        kind = self._data.dtypes.iloc[texts[-1]] if label_type is None else label_type
        kind = kind.categories.dtype if hasattr(kind, "categories") else kind

        def typed(table: Any) -> Any:
            return table if table.index.nlevels > 1 else table.set_axis(table.index.astype(kind))

        pieces = self._tasks(lambda batch, start: typed(work(batch, start)), numbers, texts, placed)
        return dd.from_delayed(pieces, typed(empty), verify_meta=False)

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        for piece in self._tasks(lambda batch, _: batch, numbers, texts, placed=False):
            yield piece.compute()

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        head = self._partitions[0].iloc[:limit] if self._is_frame else self._partitions[0][:limit]
        return _whole(head.compute(), self._columns, numbers, texts)

    def place(self, row: int) -> str:
        return say("fit.row_at", row=row)


def _whole(partition: Any, columns: Any, numbers: Sequence[int], texts: Sequence[int]) -> Batch:
    """``columns`` are those that a Dask frame declares. A partition may have them in another order."""
    if columns is not None and not partition.columns.equals(columns):
        if lacking := [str(name) for name in columns if name not in partition.columns]:
            raise InputError(say("sources.partition_lacks", names=lacking))
        partition = partition[columns]
    reader: InMemoryReader = ArrayReader(partition) if columns is None else PandasReader(partition)
    return reader.take(slice(0, partition.shape[0]), numbers, texts)


def _run(job: list[Callable[[Any, int], T]], partition: Any, start: int) -> T:
    return job[0](partition, start)


def _merge_all(merge: Callable[[T, T], T], *results: T) -> T:
    return reduce(merge, results)
