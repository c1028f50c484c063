"""A table with one measurement per line, laid out with a row for each case and a column for each variable."""

from collections.abc import Iterable, Sequence
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import Floats, dense
from eigenlens._options import as_list
from eigenlens._read.containers.arrays import InMemoryReader
from eigenlens._read.containers.label_texts import join_keys
from eigenlens._read.tabular import Batch, Reader, Schema, fold
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.hints import respellings, suggestion


class _Coded(NamedTuple):
    """A column as its distinct cells, in the order in which they first appear, and a number for each line."""

    cells: list[Any]
    codes: NDArray[np.int64]

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "_Coded":
        numbers: dict[Any, int] = {}
        codes = np.fromiter((numbers.setdefault(cell, len(numbers)) for cell in cells), np.int64)
        return cls(list(numbers), codes)

    @classmethod
    def joined(cls, parts: Sequence["_Coded"]) -> "_Coded":
        whole = cls.of(cell for part in parts for cell in part.cells)
        starts = np.cumsum([0, *(len(part.cells) for part in parts)])
        codes = [whole.codes[start + part.codes] for start, part in zip(starts, parts, strict=False)]
        return cls(whole.cells, np.concatenate(codes))

    def at(self, lines: NDArray[np.int64]) -> NDArray[Any]:
        return np.fromiter(self.cells, object, len(self.cells))[self.codes[lines]]

    def named(self, lines: NDArray[np.int64]) -> "_Coded":
        """These lines, with each cell as the name that it gives a row or a variable."""
        return self.of(np.array(join_keys(self.cells), object)[self.codes[lines]].tolist())


def widened(reader: Reader, long: Any, variables: Sequence[str] = ()) -> Reader:
    """``long`` names the column of the rows, that of the variables and that of the values.

    Several columns may name the rows together, as a country and a year do. The result has ``variables`` even
    if no line mentions them.
    """
    schema = reader.schema
    *keys, value = _columns(schema, long)
    others = [
        k for k in range(schema.n_own) if k not in (*keys, value) and schema.non_numeric.get(k) != "lists"
    ]
    numeric = [value, *(k for k in others if schema.types[k] is not None)]
    numbers, coded = _read(reader, numeric, [*keys, *others])
    lines = _named_lines(reader, [coded[k] for k in keys], numbers[:, 0])
    *row_keys, columns = (coded[k].named(lines) for k in keys)
    rows = _Coded.of(zip(*(key.codes.tolist() for key in row_keys), strict=True))
    labels = [
        " / ".join(key.cells[code] for key, code in zip(row_keys, row, strict=True)) for row in rows.cells
    ]
    first_of_pair = np.unique(rows.codes * len(columns.cells) + columns.codes, return_index=True)[1]
    for line in np.setdiff1d(np.arange(len(lines)), first_of_pair)[:1]:
        row, column = labels[rows.codes[line]], columns.cells[columns.codes[line]]
        raise InputError(
            say("roles.long_repeat", place=reader.place(int(lines[line])), row=row, column=column)
        )

    names = list(dict.fromkeys([*columns.cells, *variables]))
    n, p = len(labels), len(names)
    memory.require(2.0 * n * p, say("roles.long_size", n=n, p=p), say("roles.long_check"))
    first = lines[np.unique(rows.codes, return_index=True)[1]]
    shown = [*(keys[:-1] if len(row_keys) > 1 else ()), *others]
    describing = [k for k in shown if (coded[k].codes[lines] == coded[k].codes[first][rows.codes]).all()]
    x = np.full((n, 1 + p + len(describing)), np.nan)
    x[rows.codes, 1 + columns.codes] = numbers[lines, 0]
    texts = {0: coded[keys[0]].at(first) if len(row_keys) == 1 else np.array(labels, object)}
    for place, k in enumerate(describing, 1 + p):
        texts[place] = coded[k].at(first)
        x[:, place] = numbers[first, numeric.index(k)] if k in numeric else np.nan

    by, taken = [schema.names[k] for k in (*keys, value)], set(names)
    label, *described = (
        f"{name} (long)" if name in taken else name
        for name in (" / ".join(by[:-2]), *(schema.names[k] for k in describing))
    )
    wide = Schema(
        [label, *names, *described],
        [None, *[schema.types[value]] * p, *(schema.types[k] if k in numeric else None for k in describing)],
        n,
        access="memory",
        label=0,
        index=(0,),
        **{field: getattr(schema, field) for field in ("origin", "paths", "places", "sheet", "notes")},
        n_metadata=len(describing),
        options={**schema.options, "long": long},
        conventions={**schema.conventions, "long": {"by": by, "variables": names}},
    )
    return _WideReader(wide, x, texts)


def _columns(schema: Schema, long: Any) -> list[int]:
    given = [str(name) for name in as_list(long)]
    if len(set(given)) < max(3, len(given)):
        raise InputError(say("roles.bad_long", names=given), [without("long")])
    meant = respellings([name for name in given if name not in schema.names], schema.names)
    for name in given:
        if meant.get(name, name) not in schema.names:
            message = say("roles.long_no_column", name=name, hint=suggestion(name, schema.names))
            raise InputError(message, [without("long")])
    columns = [schema.names.index(meant.get(name, name)) for name in given]
    if schema.types[columns[-1]] is None:
        raise InputError(say("roles.long_text", column=given[-1]), [without("long")])
    return columns


def _read(reader: Reader, numbers: Sequence[int], texts: Sequence[int]) -> tuple[Floats, dict[int, _Coded]]:
    def code(batch: Batch) -> list[tuple[Floats, list[_Coded]]]:
        return [(dense(batch.numbers).astype(float), [_Coded.of(cells.tolist()) for cells in batch.texts])]

    values, columns = zip(*fold(reader, code, iadd, numbers, texts), strict=True)
    return np.concatenate(values), dict(
        zip(texts, map(_Coded.joined, zip(*columns, strict=True)), strict=True)
    )


def _named_lines(reader: Reader, keys: Sequence[_Coded], values: Floats) -> NDArray[np.int64]:
    """The lines that say what they measure. Any other must be without a value."""
    blank = np.any(
        [np.array([not name for name in join_keys(key.cells)], bool)[key.codes] for key in keys], 0
    )
    for line in np.flatnonzero(blank & ~np.isnan(values))[:1]:
        raise InputError(say("roles.long_blank", place=reader.place(int(line))))
    return np.flatnonzero(~blank)


class _WideReader(InMemoryReader):
    def __init__(self, schema: Schema, x: Floats, texts: dict[int, NDArray[Any]]) -> None:
        self.schema, self._x, self._texts = schema, x, texts

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        x = self._x[rows]
        cells = [
            self._texts[k][rows] if k in self._texts else np.where(np.isnan(x[:, k]), None, x[:, k])  # type: ignore[call-overload]
            for k in texts
        ]
        return Batch(x[:, list(numbers)], cells)

    def place(self, row: int) -> str:
        return say("fit.row_named", label=self._texts[0][row])
