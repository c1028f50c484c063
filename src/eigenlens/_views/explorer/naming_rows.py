"""From rows to the words that an option such as ``exclude_rows`` takes for just those rows, and back."""

from collections.abc import Iterator, Mapping, Sequence

from eigenlens._roles.row_labels import find_rows
from eigenlens._rows.chunks import Selection
from eigenlens._rows.columns import Columns
from eigenlens._rows.source import Source


def every_label(source: Source) -> Source:
    """The labels of all the table's rows, the excluded ones too."""
    return Source(source.reader, Selection(Columns(range(0), source.selection.columns.label)))


def rows_named(source: Source, names: Sequence[str]) -> list[list[int]]:
    """For each name, the positions in the table of the rows that it stands for."""
    return find_rows(every_label(source), names, strict=False) if names else []


def names_for(source: Source, labels: Mapping[int, str]) -> Iterator[str]:
    """``labels`` is by position. If only some rows with a label are meant, each is named as ``label#2``."""
    distinct = list(dict.fromkeys(labels.values()))
    for label, namesakes in zip(distinct, rows_named(source, distinct), strict=True):
        if all(row in labels for row in namesakes):
            yield label
        else:
            yield from (f"{label}#{place}" for place, row in enumerate(namesakes, 1) if row in labels)
