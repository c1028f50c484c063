"""The one place where the roles of a table's rows and columns are decided, whichever reader gave it."""

from dataclasses import dataclass

import numpy as np

from eigenlens._options import Options, as_list
from eigenlens._read.tabular import Reader
from eigenlens._roles.columns import choose_columns
from eigenlens._roles.row_labels import choose_rows
from eigenlens._rows.metadata import described
from eigenlens._rows.source import Source
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Roles:
    """The table as taken."""

    source: Source
    notes: tuple[Note, ...]


def decide_roles(reader: Reader, options: Options) -> Roles:
    reader, label_column = described(
        reader,
        labels=options.labels,
        names=options.names,
        metadata=options.metadata,
        categorical=options.categorical,
        exclude_rows=options.exclude_rows,
    )
    weights = options.weights
    weight_column, weight_vector = (
        (weights, None) if weights is None or np.isscalar(weights) else (None, weights)
    )
    columns, notes = choose_columns(
        reader,
        columns=options.columns,
        exclude=options.exclude,
        supplementary=options.supplementary,
        labels=label_column,
        weight=weight_column,
        categorical=options.categorical,
    )
    source = choose_rows(
        reader,
        columns,
        exclude=as_list(options.exclude_rows),
        supplementary=as_list(options.supplementary_rows),
        weights=weight_vector,
    )
    return Roles(source, (*reader.schema.notes, *notes))
