"""New rows, read as the fitted table was."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._options import Options
from eigenlens._read.column_units import require_units
from eigenlens._read.containers.wrappers import Positions, Reading, WrappingReader
from eigenlens._read.reshaping.gap_codes import GapCodeReader
from eigenlens._read.tabular import Batch, Reader, Schema
from eigenlens._roles.decide import is_literal, with_labels_found
from eigenlens._roles.missing_codes import codes_in_new_rows
from eigenlens._roles.named import Named
from eigenlens._roles.row_labels import without_rows
from eigenlens._roles.rows import settle_rows
from eigenlens._roles.taken import RowRole
from eigenlens._rows.preparing import Preparing
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError, warn
from eigenlens._text.notes import Note
from eigenlens._text.numbers import exact
from eigenlens._text.remedies import remedy

_CHANGED, _UNWATCHED = -2, -1
"""After a model's variables, the places of any column that a step changes, and of any that is not judged."""


def conformed(reader: Reader, conventions: Mapping[str, Any], variables: Sequence[object] = ()) -> Reader:
    """``reader`` with a model's answers, long form and codes for gaps. Other units than its own are refused.

    ``variables`` are the columns that the model reads. A file's own column of labels is found too.
    """
    if conventions and reader.schema.entries is None:
        reader = _with_conventions(reader, conventions, variables)
    is_file = reader.schema.origin or reader.schema.index
    return with_labels_found(reader) if is_file else reader


def without_new_codes(
    reader: Reader,
    conventions: Mapping[str, Any],
    names: Sequence[str],
    mean: Floats,
    std: Floats,
    recipe: Preparing | None,
) -> Reader:
    """``reader``, which warns of codes for gaps that a fit of the variables ``names`` never met.

    One such as −999 becomes a gap. A positive one stays, since 99 or 999 may be the very spike that new rows
    are watched for. So does any in a table that is taken literally, and an array is not looked at.
    """
    schema = reader.schema
    if schema.entries is not None or (is_literal(schema) and not schema.origin):
        return reader
    kept = {name for name, codes in conventions.get("gap_codes", {}).items() if not codes}
    inputs = recipe.inputs if recipe else names
    places = dict(zip(inputs, repeat(_CHANGED) if recipe else count(), strict=False))
    places |= {names[k]: k for k in (recipe.unchanged if recipe else ())} | dict.fromkeys(kept, _UNWATCHED)
    usual = np.append(mean, [np.nan, 0]), np.append(std, [np.nan, np.inf])
    makes_gaps = not (is_literal(schema) or conventions.get("as_is"))
    return _NewCodeReader(reader, _by_position(places, schema, inputs), usual, makes_gaps)


class _NewCodeReader(WrappingReader):
    def __init__(
        self, inner: Reader, places: Mapping[int, int], usual: tuple[Floats, Floats], makes_gaps: bool
    ) -> None:
        super().__init__(inner, inner.schema)
        self._places, self._usual, self._makes_gaps, self._told = places, usual, makes_gaps, set[Note]()

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        places, names = [self._places.get(k, _UNWATCHED) for k in numbers], self.schema.names
        mean, std = (each[places] for each in self._usual)
        makes_gaps, told = self._makes_gaps & ~np.isnan(std), self._told

        def tell(key: str, x: Floats, is_code: NDArray[np.bool_]) -> None:
            columns = tuple(names[numbers[k]] for k in np.flatnonzero(is_code.any(axis=0)).tolist())
            codes = [exact(code) for code in np.unique(x[is_code]).tolist()]
            as_gaps = remedy(say("roles.do.as_gaps", words=codes), na_values=codes)
            message = say(key, columns=columns, codes=codes)
            note = Note("missing-code", "warning", message, columns, (as_gaps,) * (key == "roles.new_code"))
            if columns and note not in told:
                told.add(note)
                warn(note, stacklevel=3)

        def amend(batch: Batch, _: Positions) -> Batch:
            x = batch.numbers
            if not x.size or (is_code := codes_in_new_rows(x, mean, std)) is None:
                return batch
            is_gap = is_code & (x < 0) & makes_gaps
            tell("roles.new_gaps", x, is_gap)
            tell("roles.new_code", x, is_code & ~is_gap)
            return replace(batch, numbers=np.where(is_gap, np.nan, x))

        return Reading(numbers, texts, amend)


def screened(source: Source, exclude_rows: Sequence[Any] = ()) -> tuple[Source, list[Note]]:
    """Rows that are to join a fit, without ``exclude_rows``, their totals and their codes for gaps.

    An iterator's one pass may add to the notes.
    """
    reader, columns, notes = source.reader, source.selection.columns, list[Note]()
    if is_literal(reader.schema):
        return without_rows(source, exclude_rows), notes
    from eigenlens._roles.judging import judged
    from eigenlens._roles.later_totals import WithoutLaterTotals
    from eigenlens._roles.rules import RULES_FOR_ADDED_ROWS

    def tell(rows: list[RowRole]) -> None:
        if totals := tuple(dict.fromkeys(row.label for row in rows if row.role == "total")):
            notes.append(Note("total-row", "warning", say("roles.added_totals", rows=totals), totals))

    wanted = dict.fromkeys(columns.variables, True)
    named = Named(columns.variables, wanted, frozenset(), {}, columns.label, columns.weight, (), True)
    table = judged(reader, Options(exclude_rows=exclude_rows), named, RULES_FOR_ADDED_ROWS)
    kept, rows = settle_rows(table, reader, columns, None)
    if table.refusal:
        raise InputError(table.refusal.args[0], table.refusal.remedies[:-1])  # merge has no as_is
    tell(rows)
    if codes := {k: each for k, each in table.codes.items() if k in wanted}:
        reader, names = GapCodeReader(reader, codes), table.names(codes)
        texts = list(dict.fromkeys(exact(code) for each in codes.values() for code in each))
        message = say("roles.added_codes", codes=texts, columns=names)
        notes.append(Note("missing-code", "warning", message, names))
    reader = WithoutLaterTotals(reader, table, tell) if reader.schema.access == "once" else reader
    selection = replace(source.selection, excluded=kept.selection.excluded, by_label=kept.selection.by_label)
    return Source(reader, selection), notes


def _with_conventions(reader: Reader, conventions: Mapping[str, Any], variables: Sequence[object]) -> Reader:
    if scales := _by_position(conventions.get("answers", {}), reader.schema, variables):
        from eigenlens._read.reshaping.answers import AnswerReader

        # A column that holds numbers has been counted already, unless the scale itself has numbers.
        schema, done = reader.schema, reader.schema.conventions.get("answers", {})
        as_typed = [k for k in scales if schema.types[k] is None or schema.names[k] in done]
        with_digits = [k for k in scales if any(map(str.isdigit, scales[k]))]
        reader = AnswerReader(reader, {k: scales[k] for k in sorted({*as_typed, *with_digits})})
    if (long := conventions.get("long")) and set(long["by"]) <= set(reader.schema.names):
        from eigenlens._read.reshaping.long import widened

        reader = widened(reader, long["by"], long["variables"])
    if "units" in conventions:
        read = _by_position(dict.fromkeys(map(str, variables)), reader.schema, ())
        require_units(reader.schema, read, conventions["units"])
    if codes := _by_position(conventions.get("gap_codes", {}), reader.schema, variables):
        reader = GapCodeReader(reader, codes)
    return reader


def _by_position(by_name: Mapping[str, Any], schema: Schema, variables: Sequence[object]) -> dict[int, Any]:
    """A table without names has the model's variables in their order."""
    if not by_name:
        return {}
    names = map(str, variables) if not schema.named and schema.n_own == len(variables) else schema.names
    return {k: by_name[name] for k, name in enumerate(names) if name in by_name}
