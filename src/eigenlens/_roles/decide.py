"""The one place where the roles of a table's rows and columns are decided, whichever reader gave it."""

import numpy as np

from eigenlens._options import Options, as_list
from eigenlens._read.reshaping import reshaped
from eigenlens._read.tabular import Reader
from eigenlens._roles.columns import choose_columns
from eigenlens._roles.row_labels import choose_rows
from eigenlens._roles.taken import ColumnRole, Roles, RowRole
from eigenlens._rows.metadata import described


def decide_roles(reader: Reader, options: Options) -> Roles:
    """The roles of a table that can be fitted. Any other table is refused."""
    roles = table_as_taken(reader, options)
    if roles.refusal is not None:
        raise roles.refusal
    return roles


def table_as_taken(reader: Reader, options: Options) -> Roles:
    """The roles, even of a table that is refused. Only options that name nothing in it raise an error."""
    reader, label_column = described(
        reshaped(reader, long=options.long, answers=options.answers),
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
    variables, types = set(columns.variables), reader.schema.types
    others = {
        k: ColumnRole("text", "text") if types[k] is None else ColumnRole("excluded")
        for k in range(len(types))
        if k not in variables
    }
    others |= dict.fromkeys(columns.supplementary, ColumnRole("supplementary"))
    if columns.label is not None:
        others[columns.label] = ColumnRole("label", "names")
    rows = tuple(RowRole(row, str(row), "excluded") for row in source.selection.excluded.tolist())
    return Roles(source, (*reader.schema.notes, *notes), others, rows)
