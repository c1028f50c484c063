"""New rows, read as the fitted table was."""

from collections.abc import Mapping, Sequence
from typing import Any

from eigenlens._options import Options
from eigenlens._read.column_units import require_units
from eigenlens._read.tabular import Reader, Schema
from eigenlens._roles.decide import is_literal, with_labels_found
from eigenlens._roles.named import Named
from eigenlens._roles.row_labels import without_rows
from eigenlens._roles.rows import settle_rows
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note


def conformed(reader: Reader, conventions: Mapping[str, Any], variables: Sequence[object] = ()) -> Reader:
    """``reader`` with a model's answers, long form and codes for gaps. Other units than its own are refused.

    ``variables`` are the columns that the model reads. A file's own column of labels is found too.
    """
    if conventions and reader.schema.entries is None:
        reader = _with_conventions(reader, conventions, variables)
    is_file = reader.schema.origin or reader.schema.index
    return with_labels_found(reader) if is_file else reader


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
