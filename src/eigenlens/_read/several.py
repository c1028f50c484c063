"""Several files as one table, their columns matched by name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.batching import LAST_ROWS, cut, joined
from eigenlens._read.column_units import require_units
from eigenlens._read.layout.identifiers import ROWS_JUDGED, is_axis, is_counter
from eigenlens._read.tabular import Batch, Reader
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import remedy

_MOST_NOTES = 3
_FEW_ROWS = 8
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]*)?")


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
        units = {name: unit for s in schemas for name, unit in s.conventions.get("units", {}).items()}

        def in_any(field: str) -> tuple[int, ...]:
            chosen = {schema.names[column] for schema in schemas for column in getattr(schema, field)}
            return tuple(column for column, name in enumerate(names) if name in chosen)

        self.schema = replace(
            first,
            names=names,
            types=[_usual_type(n_rows) for n_rows in types.values()],
            n_rows=sum(schema.n_rows for schema in schemas),
            flags=in_any("flags"),
            overlong=in_any("overlong"),
            non_numeric={names.index(s.names[k]): what for s in schemas for k, what in s.non_numeric.items()},
            conventions={"units": units} if any("units" in s.conventions for s in schemas) else {},
            repeats={name: old for schema in schemas for name, old in schema.repeats.items()},
            notes=tuple(note for schema in schemas[:_MOST_NOTES] for note in schema.notes),
        )
        label, codes = self._identifiers(in_any("set_aside"))
        in_all = label is not None and all(names[label] in schema.names for schema in schemas)
        set_aside = tuple(sorted({*codes, *self.schema.flags}))
        self.schema = replace(self.schema, label=label if in_all else None, set_aside=set_aside)

    def _identifiers(self, in_any: Sequence[int]) -> tuple[int | None, list[int]]:
        """Four rows may count 0, 1, 2, 3 by chance, and three cannot tell, so all files have a say."""
        names, first = self.schema.names, self.readers[0].schema
        codes, label = [], first.label
        for column in in_any:
            holders = [reader for reader in self.readers if names[column] in reader.schema.names]
            others = [r for r in holders if self._own(r, [column])[0] not in r.schema.set_aside]
            n_against = sum(r.schema.n_rows for r in others if not _may_count(self._first_numbers(r, column)))
            if column in self.schema.flags or 4 * n_against <= sum(
                reader.schema.n_rows for reader in holders
            ):
                codes.append(column)
            elif label == column:
                label = None
        if (
            not codes
            and first.n_rows < _FEW_ROWS
            and first.types[0] is not None
            and sum(kind is not None for kind in first.types) > 2
        ):
            holders = [reader for reader in self.readers[:_FEW_ROWS] if names[0] in reader.schema.names]
            if is_counter(np.concatenate([self._first_numbers(reader, 0) for reader in holders])):
                codes = [0]
        return codes[0] if label is None and codes[:1] == [0] else label, codes

    def _first_numbers(self, reader: Reader, column: int) -> NDArray[np.float64]:
        cells = next(iter(reader.batches([], self._own(reader, [column])))).texts[0][:ROWS_JUDGED]
        return np.array([float(cell) if _PLAIN.fullmatch(str(cell)) else np.nan for cell in cells])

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
                parts.append(cut(part, slice(limit + LAST_ROWS * is_last)))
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
        units = self.schema.conventions.get("units", {})
        for column in (column for column in columns if self.schema.names[column] in units):
            name = self.schema.names[column]
            source = next(
                r.schema
                for r in self.readers
                if r.schema.conventions.get("units", {}).get(name) == units[name]
            )
            for reader in self.readers:
                require_units(reader.schema, self._own(reader, [column]), {name: units[name]}, source.origin)

    def _own(self, reader: Reader, columns: Sequence[int]) -> list[int]:
        positions = {name: position for position, name in enumerate(reader.schema.names)}
        names = [self.schema.names[column] for column in columns]
        if missing := [name for name in names if name not in positions]:
            offer = remedy(say("files.remedy.exclude", columns=missing), exclude=missing)
            raise InputError(
                say("files.missing_columns", file=reader.schema.origin, columns=missing), [offer]
            )
        return [positions[name] for name in names]


def _may_count(values: NDArray[np.float64]) -> bool:
    return len(values) == 1 or is_axis(values, fewest=2)


def _usual_type(n_rows: Counter[np.dtype[Any]]) -> np.dtype[Any] | None:
    """The type whose rounding the column as a whole is subject to.

    Where files differ, the rounding of the coarser must not hide what the finer can show.
    """
    coarsest = min(n_rows, key=lambda kind: (kind.kind != "f", kind.itemsize, kind.kind), default=None)
    if coarsest is not None and coarsest.kind == "f" and n_rows[coarsest] < n_rows.total():
        return np.dtype(np.float64)
    return coarsest
