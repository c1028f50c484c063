"""New rows, read as the fitted table was."""

from collections.abc import Mapping, Sequence
from typing import Any

from eigenlens._read.column_units import require_units
from eigenlens._read.tabular import Reader, Schema
from eigenlens._roles.decide import with_labels_found


def conformed(reader: Reader, conventions: Mapping[str, Any], variables: Sequence[object] = ()) -> Reader:
    """``reader`` with a model's answers, long form and codes for gaps. Other units than its own are refused.

    ``variables`` are the columns that the model reads. A file's own column of labels is found too.
    """
    if conventions and reader.schema.entries is None:
        reader = _with_conventions(reader, conventions, variables)
    is_file = reader.schema.origin or reader.schema.index
    return with_labels_found(reader) if is_file else reader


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
