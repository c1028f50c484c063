"""From rows to the words that an option such as ``exclude_rows`` takes for just those rows."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from eigenlens._read.containers.label_texts import are_labels, label_texts
from eigenlens._read.tabular import is_on_cluster
from eigenlens._rows.chunks import LABELS_ONLY, Selection
from eigenlens._rows.columns import Columns
from eigenlens._rows.source import Source


def every_label(source: Source) -> Source:
    """The labels of all the table's rows, the excluded ones too."""
    return Source(source.reader, Selection(Columns(range(0), source.selection.columns.label)))


def names_for(source: Source, labels: Mapping[int, str]) -> dict[int, str]:
    """Both are by position in the table. The second of several rows labelled B is named ``B#2``.

    A row keeps its bare label where that form cannot name it: on Dask, or if ``B#2`` is itself a label.
    """
    has_labels = source.label_name is not None or are_labels(source.reader.ends((), (), 1).index)
    if not (labels and has_labels) or is_on_cluster(source.reader):
        return dict(labels)
    chunks = every_label(source).map(lambda chunk: label_texts(chunk.labels), LABELS_ONLY)
    wanted, seen, numbered = set(labels.values()), Counter[str](), {}
    for row, label in enumerate(chain.from_iterable(chunks)):
        if label in wanted or "#" in label:
            seen[label] += 1
            if labels.get(row) == label:
                numbered[row] = f"{label}#{seen[label]}"
    return {**labels} | {
        row: name for row, name in numbered.items() if seen[labels[row]] > 1 and name not in seen
    }
