"""The rows that are not fitted: those that the user named, and the totals that the rules found."""

from collections import Counter
from typing import Any, NamedTuple

from eigenlens._options import as_list
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.tabular import Reader, is_on_cluster, lines_of
from eigenlens._roles.draft import Draft, as_is
from eigenlens._roles.row_labels import labelled_rows, with_rows
from eigenlens._roles.taken import RowRole
from eigenlens._rows.columns import Columns
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import remedy


class _Row(NamedTuple):
    """A row of the sample that is, or is called, a summary."""

    position: int
    label: Any
    """As the table holds it."""
    name: str
    """Its label or, failing that, the word that heads it in another column, as in merged cells."""
    reason: str | None


def settle_rows(table: Draft, reader: Reader, columns: Columns, weights: Any) -> tuple[Source, list[RowRole]]:
    options, summaries = table.options, _summaries(table)
    lists = list(map(as_list, (options.exclude_rows, options.supplementary_rows, options.include_rows)))
    if not (summaries or any(lists)):
        return with_rows(reader, columns, {}, {}, weights), []
    names = {_joined(row.name) for row in summaries}
    spared = {str(label) for each in lists for label in each if _joined(label) in names}
    # An iterator cannot be searched beforehand, and a total that is to stay is known by its name.
    searched = [*lists[:2], []] if reader.schema.access == "once" else lists
    excluded, aside, included = found = labelled_rows(reader, columns, searched, spared)
    for labels, rows in zip(lists, found, strict=True):
        wanted = {_joined(label) for label in labels if str(label) in spared}
        rows.update({row.position: row.label for row in summaries if _joined(row.name) in wanted})
    named = {*excluded, *aside, *included}
    totals = [row for row in summaries if row.reason and row.position not in named]
    gone = excluded | {row.position: row.label for row in totals}
    source, counts = with_rows(reader, columns, gone, aside, weights), Counter(row.name for row in totals)
    if is_on_cluster(reader) and any(table.labels().count(name) != n for name, n in counts.items()):
        source = source.changed(by_label=None)  # Other rows have these labels too, or the table has none.

    called = {row.position: row.name for row in summaries}
    roles = {row.position: RowRole(row.position, row.name, "total", row.reason or "") for row in totals}
    for role, rows in ("supplementary", aside), ("excluded", excluded):
        for position, text in zip(rows, label_texts(list(rows.values())), strict=True):
            roles[position] = RowRole(position, called.get(position, text), role)  # type: ignore[arg-type]
    is_labelled = columns.label is not None or table.has_index
    nameless = [k for k in sorted(roles) if roles[k].label in ("", "" if is_labelled else str(k))]
    for position, line in zip(nameless, (nameless and lines_of(reader, nameless)) or (), strict=False):
        roles[position] = roles[position]._replace(line=line)
    ordered = sorted(roles.values())
    tell_of_rows(table, ordered)
    return source, ordered


def _joined(label: object) -> str:
    return "".join(str(label).split())


def _summaries(table: Draft) -> list[_Row]:
    sample = table.sample
    rows = [
        row for row in sorted({*table.totals, *table.words}) if row < sample.n_first or sample.has_seen_all
    ]
    labels, found = table.labels() if rows else [], []
    for row in rows:
        position, word = sample.position(row), table.words.get(row)
        if table.label is not None:
            label = sample.typed.get(table.label, sample.values(table.label))[row]
        else:
            label = position if sample.index is None else sample.index[row]
        name = (labels[row] if labels else "") or (word.text if word else "" if labels else str(position))
        found.append(_Row(position, label, name, table.totals.get(row)))
    return found


def _shown(row: RowRole) -> str:
    if row.line is None:
        return row.label or say("roles.no_label")
    return say("roles.row_on_line" if row.label else "roles.no_label_on_line", row=row.label, line=row.line)


def tell_of_rows(table: Draft, rows: list[RowRole]) -> None:
    if totals := [row for row in rows if row.role == "total"]:
        labels, names = [*dict.fromkeys(row.label for row in totals)], [*dict.fromkeys(map(_shown, totals))]
        message = say("roles.total_rows", rows=names, n=len(totals))
        undo = remedy(say("roles.do.include_rows", rows=names), include_rows=labels)
        table.tell("total-row", "warning", message, tuple(labels), undo)
        if table.sample.sums is not None and any(row.reason == "subtotal" for row in totals):
            by_name = remedy(say("roles.do.exclude_rows", rows=names), exclude_rows=labels)
            ways = [by_name, as_is()] if table.labels() else [as_is()]
            table.refusal = table.refusal or InputError(say("roles.too_many_subtotals", rows=names), ways)
    # Rows count from 0 and lines from 1, so a row that is named by its position is easily the wrong one.
    if placed := [row for row in rows if row.role != "total" and row.line is not None and row.label]:
        message = say("roles.rows_by_position", rows=list(map(_shown, placed)))
        table.tell("row-positions", "info", message, tuple(row.label for row in placed))
