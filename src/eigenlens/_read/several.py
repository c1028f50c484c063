"""Several files as one table, their columns matched by name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._read.batching import LAST_ROWS, joined
from eigenlens._read.column_units import require_units
from eigenlens._read.tabular import Batch, Reader
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError

_MOST_NOTES = 3


class SeveralReader:
    """A column that one file lacks is an error only when it is asked for, so it can be excluded."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        self.readers = readers
        schemas = [reader.schema for reader in readers]
        types: dict[str, Counter[np.dtype[Any]]] = {}
        for schema in schemas:
            for name, kind in zip(schema.names, schema.types, strict=True):
                types.setdefault(name, Counter()).update({} if kind is None else {kind: schema.n_rows})
        first, names = schemas[0], list(types)
        units: dict[str, str] = {}
        self._units: dict[str | None, dict[str, str]] = {}
        for schema in schemas:
            if new := {
                name: unit for name, unit in schema.conventions.get("units", {}).items() if name not in units
            }:
                self._units[schema.origin] = new
                units |= new
        in_all = set(first.names).intersection(*(schema.names for schema in schemas))

        def in_any(field: str) -> tuple[int, ...]:
            chosen = {schema.names[column] for schema in schemas for column in getattr(schema, field)}
            return tuple(column for column, name in enumerate(names) if name in chosen)

        self.schema = replace(
            first,
            names=names,
            types=[_usual_type(n_rows) for n_rows in types.values()],
            n_rows=sum(schema.n_rows for schema in schemas),
            index=in_any("index"),
            unnamed=in_any("unnamed"),
            partial=tuple(column for column, name in enumerate(names) if name not in in_all),
            overlong=in_any("overlong"),
            non_numeric={names.index(s.names[k]): what for s in schemas for k, what in s.non_numeric.items()},
            conventions={"units": units} if any("units" in s.conventions for s in schemas) else {},
            repeats={name: old for schema in schemas for name, old in schema.repeats.items()},
            notes=tuple(note for schema in schemas[:_MOST_NOTES] for note in schema.notes),
        )

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        self._require_one_unit(numbers)
        requests = [(reader, self._own(reader, numbers), self._own(reader, texts)) for reader in self.readers]
        for reader, own_numbers, own_texts in requests:
            yield from reader.batches(own_numbers, own_texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        """A text column that a file lacks is blank here, for the rows are only being looked over."""
        parts = []
        for reader in self.readers:
            is_last = reader is self.readers[-1]
            if limit > 0 or is_last:
                held = [column for column in texts if self.schema.names[column] in reader.schema.names]
                part = reader.ends(self._own(reader, numbers), self._own(reader, held), limit)
                found, blank = dict(zip(held, part.texts, strict=True)), np.full(len(part.numbers), None)
                part = Batch(part.numbers, [found.get(column, blank) for column in texts])
                parts.append(part.only(slice(limit + LAST_ROWS * is_last)))
                limit -= min(limit, len(part.numbers))
        return joined(parts)

    def place(self, row: int) -> str:
        for reader in self.readers[:-1]:
            n_rows = sum(len(batch.numbers) for batch in reader.batches([], [0]))
            if row < n_rows:
                return reader.place(row)
            row -= n_rows
        return self.readers[-1].place(row)

    def _require_one_unit(self, columns: Sequence[int]) -> None:
        """Each column is held to the unit of the first file that gives it one."""
        for origin, units in self._units.items():
            if concerned := [column for column in columns if self.schema.names[column] in units]:
                for reader in self.readers:
                    require_units(reader.schema, self._own(reader, concerned), units, origin)

    def _own(self, reader: Reader, columns: Sequence[int]) -> list[int]:
        positions = {name: position for position, name in enumerate(reader.schema.names)}
        names = [self.schema.names[column] for column in columns]
        if missing := [name for name in names if name not in positions]:
            message = say("files.missing_columns", file=reader.schema.origin, columns=missing)
            raise InputError(message, [excluding(missing)])
        return [positions[name] for name in names]


def _usual_type(n_rows: Counter[np.dtype[Any]]) -> np.dtype[Any] | None:
    """The type whose rounding the column as a whole is subject to.

    Where files differ, the rounding of the coarser must not hide what the finer can show.
    """
    coarsest = min(n_rows, key=lambda kind: (kind.kind != "f", kind.itemsize, kind.kind), default=None)
    if coarsest is not None and coarsest.kind == "f" and n_rows[coarsest] < n_rows.total():
        return np.dtype(np.float64)
    return coarsest
