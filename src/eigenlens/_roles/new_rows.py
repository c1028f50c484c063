"""New rows, read as the fitted table was."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._options import Options
from eigenlens._read.column_units import require_units
from eigenlens._read.containers.wrappers import Positions, Reading, WrappingReader
from eigenlens._read.tabular import Batch, Reader, Schema
from eigenlens._roles.decide import is_literal, with_labels_found
from eigenlens._roles.missing_codes import are_far_codes
from eigenlens._roles.named import Named
from eigenlens._roles.row_labels import without_rows
from eigenlens._roles.rows import settle_rows
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import AnalysisWarning, InputError
from eigenlens._text.notes import Note

_HIGHEST_CODE = -99


def conformed(reader: Reader, conventions: Mapping[str, Any], variables: Sequence[object] = ()) -> Reader:
    """``reader`` with a model's answers, long form and codes for gaps. Other units than its own are refused.

    ``variables`` are the columns that the model reads. A file's own column of labels is found too.
    """
    if conventions and reader.schema.entries is None:
        reader = _with_conventions(reader, conventions, variables)
    is_file = reader.schema.origin or reader.schema.index
    return with_labels_found(reader) if is_file else reader


def without_new_codes(
    reader: Reader, conventions: Mapping[str, Any], names: Sequence[str], mean: Floats, std: Floats
) -> Reader:
    """``reader`` with gaps for codes such as −999 that a fit with this ``mean`` and ``std`` never met.

    A positive one stays, since 99 or 999 may be the very spike that new rows are watched for.
    """
    if is_literal(reader.schema) or conventions.get("as_is"):
        return reader
    kept = {name for name, codes in conventions.get("gap_codes", {}).items() if not codes}
    places = {name: k for k, name in enumerate(names) if name not in kept}
    return _NewCodeReader(reader, _by_position(places, reader.schema, ()), mean, std)


class _NewCodeReader(WrappingReader):
    def __init__(self, inner: Reader, places: Mapping[int, int], mean: Floats, std: Floats) -> None:
        super().__init__(inner, inner.schema)
        # The last place is that of the columns which are not watched.
        self._places, self._mean, self._std = places, np.append(mean, 0), np.append(std, np.inf)

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        places, names = [self._places.get(k, -1) for k in numbers], self.schema.names
        mean, std = self._mean[places], self._std[places]

        def amend(batch: Batch, _: Positions) -> Batch:
            x = batch.numbers
            if not (x.size and np.fmin.reduce(x, axis=None) <= _HIGHEST_CODE):
                return batch
            if not (is_code := (x < 0) & are_far_codes(x, mean, std)).any():
                return batch
            columns = [names[numbers[k]] for k in np.flatnonzero(is_code.any(axis=0)).tolist()]
            codes = [f"{code:.15g}" for code in np.unique(x[is_code]).tolist()]
            warnings.warn(
                str(say("roles.new_gaps", columns=columns, codes=codes)), AnalysisWarning, stacklevel=2
            )
            return replace(batch, numbers=np.where(is_code, np.nan, x))

        return Reading(numbers, texts, amend)


def screened(source: Source, exclude_rows: Sequence[Any] = ()) -> tuple[Source, list[Note]]:
    """Rows that are to join a fit, without ``exclude_rows``, their totals and their codes for gaps."""
    reader, columns = source.reader, source.selection.columns
    if is_literal(reader.schema):
        return without_rows(source, exclude_rows), []
    from eigenlens._read.reshaping.gap_codes import GapCodeReader
    from eigenlens._roles.judging import judged
    from eigenlens._roles.rules import screen_the_rows

    wanted = dict.fromkeys(columns.variables, True)
    named = Named(
        columns.variables, wanted, frozenset(), {}, columns.label, columns.weight, (), is_listed=True
    )
    table = judged(reader, Options(exclude_rows=exclude_rows), named, screen_the_rows)
    kept, rows = settle_rows(table, reader, columns, None)
    if table.refusal:
        raise InputError(table.refusal.args[0])
    notes = []
    if totals := tuple(dict.fromkeys(row.label for row in rows if row.role == "total")):
        notes.append(Note("total-row", "warning", say("roles.added_totals", rows=totals), totals))
    if codes := {k: each for k, each in table.codes.items() if k in wanted}:
        reader, names = GapCodeReader(reader, codes), table.names(codes)
        texts = list(dict.fromkeys(f"{code:.15g}" for each in codes.values() for code in each))
        notes.append(
            Note("missing-code", "warning", say("roles.added_codes", codes=texts, columns=names), names)
        )
    chosen = source.changed(excluded=kept.selection.excluded, by_label=kept.selection.by_label)
    return Source(reader, chosen.selection), notes


def _with_conventions(reader: Reader, conventions: Mapping[str, Any], variables: Sequence[object]) -> Reader:
    if scales := _by_position(conventions.get("answers", {}), reader.schema, variables):
        from eigenlens._read.reshaping.answers import AnswerReader

        # A column that holds numbers has been counted already, unless the scale itself has numbers.
        types, done = reader.schema.types, reader.schema.conventions.get("answers", {})
        reader = AnswerReader(
            reader,
            {
                k: scale
                for k, scale in scales.items()
                if types[k] is None or reader.schema.names[k] in done or any(map(str.isdigit, scale))
            },
        )
    if (long := conventions.get("long")) and set(long["by"]) <= set(reader.schema.names):
        from eigenlens._read.reshaping.long import widened

        reader = widened(reader, long["by"], long["variables"])
    if "units" in conventions:
        read = _by_position(dict.fromkeys(map(str, variables)), reader.schema, ())
        require_units(reader.schema, read, conventions["units"])
    if codes := _by_position(conventions.get("gap_codes", {}), reader.schema, variables):
        from eigenlens._read.reshaping.gap_codes import GapCodeReader

        reader = GapCodeReader(reader, codes)
    return reader


def _by_position(by_name: Mapping[str, Any], schema: Schema, variables: Sequence[object]) -> dict[int, Any]:
    """A table without names has the model's variables in their order."""
    if not by_name:
        return {}
    names = map(str, variables) if not schema.named and schema.n_own == len(variables) else schema.names
    return {k: by_name[name] for k, name in enumerate(names) if name in by_name}
