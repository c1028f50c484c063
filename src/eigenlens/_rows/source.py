"""A reader with a selection: the rows of an analysis, which can be gone through any number of times."""

import functools
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from operator import or_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import EPS, row_range, stacked
from eigenlens._engine.moments import InfiniteCellError
from eigenlens._engine.parts import Part, Shape
from eigenlens._engine.projection import FEW_CELLS
from eigenlens._engine.records import cached_property
from eigenlens._engine.threads import in_parallel
from eigenlens._read.tabular import Batch, Reader, is_in_memory, is_on_cluster
from eigenlens._rows.bad_rows import BadRowError, UnfitRowError, explained, unfit_refusal
from eigenlens._rows.batches import placed_batches
from eigenlens._rows.chunks import LABELS_ONLY, UNCHECKED, Chunk, Request, Selection, labels_at
from eigenlens._rows.labelled import frame
from eigenlens._rows.preparing import Beside
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.progress import task

T = TypeVar("T")
_ROWS_FOR_DENSITY = 500
_PLAIN = Request()
_LABELLED = Request(labels=True)


@dataclass(frozen=True)
class Source:
    reader: Reader
    selection: Selection
    held: tuple[Chunk, ...] = field(default=(), compare=False, repr=False)
    """The prepared rows with their labels, where ``holding`` kept them. A changed source has none."""

    @cached_property
    def names(self) -> list[str]:
        """Those of the analysed variables, which a recipe may have picked or made."""
        if recipe := self.selection.recipe:
            return list(recipe.outputs)
        names, variables = self.reader.schema.names, self.selection.columns.variables
        return list(names) if variables == range(len(names)) else [names[k] for k in variables]

    @cached_property
    def origins(self) -> Sequence[int]:
        """For each analysed variable, the position of the table's column that it comes from."""
        selection = self.selection
        if not selection.recipe:
            return selection.columns.variables
        read = [*selection.columns.variables, *selection.beside.texts]
        return [read[k] for k in selection.recipe.origins]

    @property
    def label_name(self) -> str | None:
        label = self.selection.columns.label
        return None if label is None else self.reader.schema.names[label]

    def changed(self, **changes: Any) -> "Source":
        """The same reader, with these fields of the selection replaced."""
        return Source(self.reader, replace(self.selection, **changes))

    def as_typed(self) -> "Source":
        """The same rows with the variables as the table has them: not prepared, and with their gaps."""
        return self.changed(
            recipe=None, beside=Beside(), unfit=None, imputer=None, outlying=None, constants=None
        )

    def holding(self) -> "Source":
        """With its prepared rows kept, if a recipe cuts a large table in memory down to far fewer columns.

        Each later pass is then spared the steps on all the other columns.
        """
        schema, width = self.reader.schema, len(self.selection.columns.variables)
        if not is_in_memory(self.reader) or schema.n_rows * width <= FEW_CELLS or 2 * len(self.names) > width:
            return self
        if not memory.fits(4.0 * (self.shape.entries or schema.n_rows * len(self.names))):
            return self
        chunks = list(self.map(lambda chunk: chunk, _LABELLED))
        if self.shape.entries:
            # The steps are faster on short chunks, and products on long ones, as the reader cuts them.
            x = stacked([chunk.x for chunk in chunks])
            chunks = [
                replace(chunk, x=row_range(x, slice(chunk.start, chunk.start + len(chunk))))
                for chunk in self.map(lambda chunk: chunk, LABELS_ONLY)
            ]
        return Source(self.reader, self.selection, tuple(chunks))

    # What the engine needs.

    @cached_property
    def shape(self) -> Shape:
        schema, types = self.reader.schema, self.reader.schema.types
        if len(kinds := set(types)) == 1:
            resolution = np.array([resolution_of(*kinds)]).repeat(len(self.origins))
        else:
            resolution = np.array([resolution_of(types[k]) for k in self.origins])
        entries = schema.entries
        if recipe := self.selection.recipe:  # which rounds whole numbers too
            resolution, entries = np.maximum(resolution, EPS), entries if recipe.keeps_sparse else None
        if entries and self.held:
            entries = sum(chunk.x.nnz for chunk in self.held)
        elif entries and recipe and len(recipe.outputs) < len(recipe.inputs):
            first = self.reader.ends(self.selection.columns.variables, (), _ROWS_FOR_DENSITY).numbers
            entries = round(entries * (first[:, list(recipe.origins)].nnz + 1) / (first.nnz + 1))
        access = "stream" if schema.access == "once" else schema.access
        return Shape(schema.n_rows, resolution, entries, access)

    def reduce(
        self, summarize: Callable[[Part], T], merge: Callable[[T, T], T], *, square: bool = False
    ) -> T:
        # An infinity shows in the sums, and another pass finds it. An iterator has to be checked as it goes.
        refuse = np.isinf if self.reader.schema.access == "once" else None
        request = Request(refuse=refuse, at_least=min(2 * self.shape.p, 8192) if square else 0)
        try:
            return self.combine(lambda chunk: summarize(chunk.part()), merge, request)
        except InfiniteCellError:
            self.refuse(np.isinf)
            raise

    def whole(self) -> Part:
        if is_in_memory(self.reader) and not self.held:
            batch = self.reader.take(slice(0, self.shape.n), *self.selection.to_read(UNCHECKED))
            with self._naming_bad_cells():
                return self.selection.chunk(batch, 0, UNCHECKED).part()
        return stack_parts(list(self.map(Chunk.part, UNCHECKED)))

    # Passes over the rows. The functions given to them run on other threads or machines.

    def map(self, work: Callable[[Chunk], T], request: Request = _PLAIN) -> Iterator[T]:
        """``work`` on each chunk, in order and in bounded memory."""
        reader, schema = self.reader, self.reader.schema
        if self.held and not (request.numbers or request.texts) and request.refuse in (None, np.isinf):
            with closing(in_parallel(work, iter(self.held))) as results:
                yield from results
        elif is_in_memory(reader) and schema.n_rows * len(schema.names) <= FEW_CELLS:
            # Threads and a progress bar would take longer than the work.
            try:
                batch = reader.take(slice(0, schema.n_rows), *self.selection.to_read(request))
                result = work(self.selection.chunk(batch, 0, request))
            except BadRowError as error:
                raise self._explain(error) from None
            yield result
        else:
            yield from self._map_on_threads(work, request)
        self.selection.warn()

    def _map_on_threads(self, work: Callable[[Chunk], T], request: Request) -> Iterator[T]:
        def run(placed: tuple[Batch, int]) -> tuple[T, int]:
            return work(self.selection.chunk(*placed, request)), placed[0].numbers.shape[0]

        schema = self.reader.schema
        with (
            self._naming_bad_cells(),
            task(say("fit.reading"), None if schema.access == "once" else schema.n_rows) as advance,
            closing(in_parallel(run, placed_batches(self.reader, self.selection, request))) as results,
        ):
            for result, length in results:
                advance(length)
                yield result

    def combine(self, work: Callable[[Chunk], T], merge: Callable[[T, T], T], request: Request = _PLAIN) -> T:
        """``work`` on each chunk, with the results merged in order. On Dask, no row reaches the client."""
        if not is_on_cluster(self.reader):
            return functools.reduce(merge, self.map(work, request))
        selection, placed = self.selection, request.placed or self.selection.by_position

        def run(batch: Batch, start: int) -> T:
            chunk = selection.chunk(batch, start, request)
            selection.warn()
            return work(chunk)

        try:
            return self.reader.reduce(run, merge, *selection.to_read(request), placed)
        except BadRowError as error:
            if placed:
                raise self._explain(error) from None
        return self.combine(work, merge, replace(request, placed=True))  # to learn where that cell is

    def tabulate(
        self,
        work: Callable[[Chunk], NDArray[Any]],
        columns: Sequence[Any],
        request: Request = _LABELLED,
        dtypes: Mapping[str, type] | None = None,
    ) -> Any:
        """The rows that ``work`` returns, as a labelled pandas frame; lazy for Dask input."""
        import pandas as pd

        selection, name, names = self.selection, self.label_name, self.reader.schema.names

        def labelled(values: NDArray[Any], index: Any) -> pd.DataFrame:
            table = frame(values, index, columns)
            return table.astype(dtypes) if dtypes else table

        def piece(batch: Batch, start: int) -> pd.DataFrame:
            try:
                chunk = selection.chunk(batch, start, request)
            except BadRowError as error:
                raise explained(
                    error, say("fit.row_of_partition", row=error.args[0] - start), names
                ) from None
            selection.warn()
            return labelled(work(chunk), chunk.index(name))

        if is_on_cluster(self.reader):
            empty = labelled(
                np.empty((0, len(columns))), pd.Index([], dtype=object if name else int, name=name)
            )
            numbers, texts = selection.to_read(request)
            return self.reader.lazy_table(
                piece, empty, numbers, texts, selection.by_position, not len(selection.excluded)
            )
        n, width = self.shape.n, len(columns)
        memory.require(2.0 * n * width, say("fit.table_of", n=n, p=width), say("fit.stream_instead"))
        values, indexes = zip(*self.map(lambda chunk: (work(chunk), chunk.index(name)), request), strict=True)
        return labelled(np.concatenate(values), indexes[0].append(list(indexes[1:])))

    def stream(
        self, work: Callable[[Chunk], Mapping[str, NDArray[Any]]], request: Request = _LABELLED
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """The row labels and the columns that ``work`` returns, chunk by chunk, for writing to a file."""

        def piece(chunk: Chunk) -> dict[str, NDArray[Any]]:
            columns, name = work(chunk), self.label_name or "row"
            labels = chunk.labels
            labels = np.arange(labels.start, labels.stop) if isinstance(labels, range) else np.asarray(labels)
            return {f"{name} (label)" if name in columns else name: labels, **columns}

        return self.map(piece, request)

    def refuse(self, test: Callable[[NDArray[Any]], NDArray[np.bool_]]) -> None:
        """Raise an error that names the first cell to pass ``test``, if any does."""
        self.combine(len, max, Request(refuse=test, placed=True))

    def unfit_rows(self) -> dict[int, str]:
        """The labels, by position, of the rows with a weight that a step cannot take. It takes a pass."""

        def look(chunk: Chunk) -> dict[int, str]:
            rows = chunk.unfit[chunk.frequencies[chunk.unfit] > 0]
            return dict(zip((chunk.start + rows).tolist(), labels_at(chunk, rows), strict=True))

        lenient = self.changed(unfit=None, is_new=True, imputer=None, outlying=None)
        return lenient.combine(look, or_, Request(labels=True, placed=True))

    @contextmanager
    def _naming_bad_cells(self) -> Iterator[None]:
        try:
            yield
        except BadRowError as error:
            raise self._explain(error) from None

    def _explain(self, error: BadRowError) -> InputError:
        schema, recipe, row = self.reader.schema, self.selection.recipe, error.args[0]
        place = self.reader.place(row)
        if not isinstance(error, UnfitRowError) or not recipe or schema.access == "once":
            return explained(error, place, schema.names)
        unfit, among_kept = self.unfit_rows(), row - bisect_left(self.selection.excluded, row)
        return unfit_refusal(error, place, unfit, among_kept, schema.n_rows, recipe.alternatives(self))


@functools.cache
def resolution_of(kind: np.dtype[Any] | None) -> float:
    """Whole numbers are exact, and anything longer than float64 is rounded to it."""
    return max(float(np.finfo(kind).eps), EPS) if kind is not None and kind.kind == "f" else 0.0


def stack_parts(parts: Sequence[Part]) -> Part:
    """The parts' rows, one after another."""
    x = stacked([part.x for part in parts])
    weighted = any(part.weights is not None for part in parts)
    return Part(x, np.concatenate([part.frequencies for part in parts]) if weighted else None)
