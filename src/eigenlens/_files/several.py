"""Several files as one table, their columns matched by name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._errors import InputError
from eigenlens._files.batching import LAST_ROWS, cut, joined
from eigenlens._tabular import Batch, Reader
from eigenlens._text import say

_MOST_NOTES = 3


class SeveralReader:
    """A column that one file lacks is an error only when it is asked for, so it can be excluded."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        schemas = [reader.schema for reader in readers]
        types: dict[str, set[np.dtype[Any]]] = {}
        for schema in schemas:
            for name, kind in zip(schema.names, schema.types, strict=True):
                types.setdefault(name, set()).update([] if kind is None else [kind])
        first = schemas[0]
        in_all = first.label is not None and all(first.names[first.label] in other.names for other in schemas)
        set_aside = {schema.names[column] for schema in schemas for column in schema.set_aside}
        self.schema = replace(
            first,
            names=list(types),
            types=[_coarsest(kinds) for kinds in types.values()],
            n_rows=sum(schema.n_rows for schema in schemas),
            origin=say("files.several", files=[schema.origin for schema in schemas]),
            label=first.label if in_all else None,
            set_aside=tuple(column for column, name in enumerate(types) if name in set_aside),
            repeats={name: old for schema in schemas for name, old in schema.repeats.items()},
            notes=tuple(note for schema in schemas[:_MOST_NOTES] for note in schema.notes),
        )

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        requests = [
            (reader, self._own(reader, numbers), self._own(reader, texts)) for reader in self._readers
        ]
        for reader, own_numbers, own_texts in requests:
            yield from reader.batches(own_numbers, own_texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        """A text column that a file lacks is blank here, for the rows are only being looked over."""
        parts = []
        for reader in self._readers:
            is_last = reader is self._readers[-1]
            if limit > 0 or is_last:
                held = [column for column in texts if self.schema.names[column] in reader.schema.names]
                part = reader.ends(self._own(reader, numbers), self._own(reader, held), limit)
                found, blank = dict(zip(held, part.texts, strict=True)), np.full(len(part.numbers), None)
                part = Batch(part.numbers, [found.get(column, blank) for column in texts])
                parts.append(cut(part, slice(limit + LAST_ROWS * is_last)))
                limit -= min(limit, len(part.numbers))
        return joined(parts)

    def place(self, row: int) -> str:
        for reader in self._readers[:-1]:
            n_rows = sum(len(batch.numbers) for batch in reader.batches([], [0]))
            if row < n_rows:
                return reader.place(row)
            row -= n_rows
        return self._readers[-1].place(row)

    def _own(self, reader: Reader, columns: Sequence[int]) -> list[int]:
        positions = {name: position for position, name in enumerate(reader.schema.names)}
        names = [self.schema.names[column] for column in columns]
        if missing := [name for name in names if name not in positions]:
            raise InputError(say("files.missing_columns", file=reader.schema.origin, columns=missing))
        return [positions[name] for name in names]


def _coarsest(kinds: set[np.dtype[Any]]) -> np.dtype[Any] | None:
    """The type whose rounding the column as a whole is subject to."""
    return min(kinds, key=lambda kind: (kind.kind != "f", kind.itemsize, kind.kind), default=None)
