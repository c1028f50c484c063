"""The one place where the roles of a table's rows and columns are decided, whichever reader gave it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from operator import and_
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats, dense
from eigenlens._options import Options, as_list
from eigenlens._read.containers.wrappers import WrappingReader
from eigenlens._read.reshaping import reshaped
from eigenlens._read.reshaping.gap_codes import GapCodeReader
from eigenlens._read.tabular import Batch, Reader, Schema, fold
from eigenlens._roles.draft import LEADING, Draft
from eigenlens._roles.named import Named, named_columns
from eigenlens._roles.rows import settle_rows, tell_of_rows
from eigenlens._roles.sample import Sample, spread
from eigenlens._roles.taken import ColumnRole, Roles, RowRole
from eigenlens._roles.text_columns import settle_text_columns
from eigenlens._rows.chunks import Selection
from eigenlens._rows.columns import Columns, Finder, compact
from eigenlens._rows.metadata import described
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.numbers import exact
from eigenlens._text.remedies import remedy

_ROLE_OPTIONS = (
    "columns", "exclude", "include", "supplementary", "labels", "names", "metadata", "categorical",
    "exclude_rows", "include_rows", "supplementary_rows", "weights", "long", "answers",
)  # fmt: skip
_FIRST_ROWS = 64
_FAR_WIDER = 1.25


def decide_roles(reader: Reader, options: Options) -> Roles:
    """The roles of a table that can be fitted. Any other table is refused."""
    return _accepted(table_as_taken(reader, options))


def second_look(
    reader: Reader, options: Options, roles: Roles, names: Sequence[str], std: Floats
) -> Roles | None:
    """Other roles, if rows that the rules had not seen change them.

    ``std`` is of the fitted variables ``names``.
    A total or a code deep in a long table shows in the fit's spread, so a clean table is not read again.
    """
    seen = roles.sample_spread
    if not seen or not (std > _FAR_WIDER * np.array([seen.get(name, np.inf) for name in names])).any():
        return None
    again = _accepted(table_as_taken(reader, options, thoroughly=True))
    is_same = (again.rows, again.gap_codes, again.columns) == (roles.rows, roles.gap_codes, roles.columns)
    return None if is_same else again


def _accepted(roles: Roles) -> Roles:
    if roles.refusal is not None:
        raise roles.refusal
    return roles


def table_as_taken(reader: Reader, options: Options, *, thoroughly: bool = False) -> Roles:
    """The roles, even of a table that is refused. Only options that do not suit the table raise an error."""
    schema = reader.schema
    is_bare = not (schema.named or schema.n_metadata) and is_literal(schema)
    if is_bare and schema.names and None not in set(schema.types) and not options.given(_ROLE_OPTIONS):
        return Roles(Source(reader, Selection(Columns(range(schema.n_own)))), schema.notes)
    reader, label_column = _described(reshaped(reader, long=options.long, answers=options.answers), options)
    is_vector = options.weights is not None and not np.isscalar(options.weights)
    named = named_columns(reader.schema, options, label_column, None if is_vector else options.weights)
    orders = {k: order for k, order in reader.schema.orders.items() if k in named.wanted}
    if orders and not options.mixed:
        from eigenlens._read.reshaping.answers import AnswerReader

        reader = AnswerReader(reader, {k: orders[k] for k in orders if reader.schema.types[k] is None})
    table = _judged(reader, options, named, thoroughly=thoroughly)
    _leave_out_empty(table, reader)
    categories = settle_text_columns(table)
    reader, codes = _without_gap_codes(table, _with_identifiers(reader, table))
    variables, roles = table.variables(), table.columns
    # An iterator cannot be read again to describe the fit, nor can a column with a word among its numbers.
    shown = [
        k for k in sorted(roles) if roles[k].role in ("descriptive", "total") and schema.access != "once"
    ]
    supplementary = (*named.supplementary, *filter(table.sample.places.__contains__, shown))
    columns = Columns(compact(variables), table.label, table.weight, supplementary, categories)
    source, rows = settle_rows(table, reader, columns, options.weights if is_vector else None)
    if schema.access == "once" and table.sample.numeric and not options.as_is:
        from eigenlens._roles.later_totals import WithoutLaterTotals

        def tell(later: list[RowRole]) -> None:
            rows.extend(later)
            tell_of_rows(table, later)

        source = Source(WithoutLaterTotals(reader, table, tell), source.selection)
    width, n_own = len(reader.schema.names), reader.schema.n_own
    if len(roles) + len(variables) < width:
        others = ColumnRole("excluded", "not_listed"), ColumnRole("excluded", "metadata")
        roles |= {k: others[k >= n_own] for k in set(range(width)).difference(roles, variables)}
    table.notes[:0] = reader.schema.notes
    return Roles(
        source, table.notes, roles, rows, codes, table.matrix, table.refusal, _spread(table, variables)
    )


def with_labels_found(reader: Reader) -> Reader:
    """``reader``, with the column that names its rows and the codes beside it in its schema."""
    if is_literal(reader.schema):
        return reader
    options = Options(as_is=True)
    named = named_columns(reader.schema, options, None, None)
    return _with_identifiers(reader, _judged(reader, options, named, width=LEADING))


def is_literal(schema: Schema) -> bool:
    """Arrays and sparse matrices hold nothing but measurements."""
    is_bare = (schema.renamed or not schema.named) and schema.origin is None
    return is_bare or schema.is_array or schema.entries is not None


def _judged(reader: Reader, options: Options, named: Named, **how: Any) -> Draft:
    schema = reader.schema
    if is_literal(schema) and not options.mixed:
        nothing = Sample(np.empty((0, 0)), (), {}, None, 0, False)
        return Draft(schema, options, named, nothing, {}, [], dict(named.roles), named.label, named.weight)
    from eigenlens._roles.judging import judged

    return judged(reader, options.changed(as_is=True) if is_literal(schema) else options, named, **how)


def _described(reader: Reader, options: Options) -> tuple[Reader, Any]:
    """Metadata and labels are matched by the table's own labels, and a total row needs no partner."""
    labels, spared = options.labels, as_list(options.exclude_rows)
    is_vector = isinstance(labels, Iterable) and not isinstance(labels, str)
    if (options.metadata is not None or is_vector) and not is_literal(reader.schema):
        own = None if is_vector or labels is None or Finder(reader.schema).get(labels) is None else labels
        alone = Options(as_is=options.as_is)
        table = _judged(reader, alone, named_columns(reader.schema, alone, own, None))
        reader, texts = _with_identifiers(reader, table), table.labels()
        spared += [texts[row] if texts else table.sample.position(row) for row in table.totals]
    return described(
        reader,
        labels=labels,
        names=options.names,
        metadata=options.metadata,
        categorical=options.categorical,
        exclude_rows=spared,
    )


def _with_identifiers(reader: Reader, table: Draft) -> Reader:
    """Later stages copy these columns as they were typed, and never take them for measurements."""
    schema, roles = reader.schema, table.columns
    aside = sorted(k for k in roles if roles[k].role in ("identifier", "flag", "label"))
    codes = tuple(k for k in aside if schema.types[k] is not None)
    if (table.label, codes) == (schema.label, schema.set_aside):
        return reader
    return WrappingReader(reader, replace(schema, label=table.label, set_aside=codes))


def _leave_out_empty(table: Draft, reader: Reader) -> None:
    """A frame's or a field's columns that have no value, unless none has. A file's reader finds its own."""
    schema, sample = reader.schema, table.sample
    if not schema.named or schema.origin or schema.entries is not None or schema.access == "once":
        return
    if sample.numeric and not np.isnan(sample.x[:1]).any():
        return

    def blank(batch: Batch) -> Any:
        return np.isnan(dense(batch.numbers)).all(axis=0)

    columns = compact(table.variables())
    suspects = list(compress(columns, blank(reader.ends(columns, (), _FIRST_ROWS)).tolist()))
    empty = list(compress(suspects, fold(reader, blank, and_, suspects))) if suspects else []
    if len(empty) < len(columns) and (empty := [k for k in empty if not table.named.wanted.get(k)]):
        table.columns |= dict.fromkeys(empty, ColumnRole("empty", "empty"))
        names = table.names(empty)
        table.tell("non-numeric-column", "info", say("roles.empty", columns=names), names)


def _without_gap_codes(table: Draft, reader: Reader) -> tuple[Reader, dict[str, tuple[float, ...]]]:
    def is_read(k: int) -> bool:
        if k in table.columns:
            return table.columns[k].role in ("supplementary", "descriptive", "total")
        return not table.named.is_listed or k in table.named.wanted

    codes = {k: table.codes[k] for k in sorted(table.codes) if is_read(k) and k not in table.named.included}
    # The model remembers where the user kept such values, so that it keeps them in new rows too.
    kept = {k: () for k in table.named.included if k in table.codes}
    if table.options.as_is and not is_literal(table.schema):
        conventions = {**reader.schema.conventions, "as_is": True}
        return WrappingReader(reader, replace(reader.schema, conventions=conventions)), {}
    if not (codes or kept):
        return reader, {}
    for each in dict.fromkeys(codes.values()):
        names, texts = table.names(k for k in codes if codes[k] == each), [exact(code) for code in each]
        undo = remedy(say("roles.do.keep_codes", codes=texts), include=list(names))
        table.tell("missing-code", "warning", say("roles.gap_codes", codes=texts, columns=names), names, undo)
    return GapCodeReader(reader, codes | kept), dict(zip(table.names(codes), codes.values(), strict=True))


def _spread(table: Draft, variables: Sequence[int]) -> dict[str, float]:
    sample = table.sample
    if sample.has_seen_all or table.options.as_is or table.schema.access == "once" or not len(sample.x):
        return {}
    columns = sorted(filter(sample.places.__contains__, variables))
    x = table.cells(columns)
    with np.errstate(all="ignore"):
        # A few rows show less than the whole spread, by chance alone.
        allowance = 1 + 4 / np.sqrt(len(x))
        return dict(zip(table.names(columns), (spread(x) * allowance).tolist(), strict=True))
