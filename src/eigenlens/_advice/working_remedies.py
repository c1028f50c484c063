"""Making a note's remedies work beside the other options, by taking back any that would refuse the result."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eigenlens._advice.glimpse import rows_to_look_at
from eigenlens._fit.fit import Fit
from eigenlens._options import STEP_OPTIONS, Options
from eigenlens._prepare.choosing import prepared
from eigenlens._read.containers.arrays import ArrayReader
from eigenlens._read.containers.wrappers import WrappingReader
from eigenlens._roles.draft import doing_without
from eigenlens._roles.taken import Roles
from eigenlens._rows.chunks import Selection
from eigenlens._rows.columns import Columns
from eigenlens._rows.source import Source
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy


def with_working_remedies(notes: Iterable[Note], fit: Fit, options: Options) -> Iterable[Note]:
    """``options`` made the fit. A square root cannot take the −999 that ``include`` would keep, for one."""
    roles, may_refuse = fit.roles, fit.recipe or options.polychoric or options.missing == "error"

    def working(offer: Remedy) -> Remedy:
        changes = offer.changes
        if roles and may_refuse and changes.keys() & {"include", "include_rows"}:
            with suppress(InputError):  # a cell that cannot be read has a refusal and remedies of its own
                return doing_without([*_in_the_way(_restored(roles, fit, offer, options), options)], offer)
        # A matrix that is taken for rows loses a dimension to their mean.
        lost = sum(len(changes.get(name, ())) for name in ("exclude", "supplementary", "categorical"))
        if (fit.method.count or 0) > fit.shape.p - lost - ("as_is" in changes and not fit.source):
            return doing_without(["n_components"], offer)
        return offer

    return [replace(note, remedies=tuple(map(working, note.remedies))) for note in notes]


def _restored(roles: Roles, fit: Fit, offer: Remedy, options: Options) -> Source:
    """The first rows of the table's numbers, as they would be fitted after the remedy."""
    reader, schema = roles.source.reader, roles.source.reader.schema
    included = [schema.names.index(name) for name in offer.changes.get("include", ())]
    included = [k for k in included if schema.types[k] is not None]
    variables = sorted({*roles.source.selection.columns.variables, *included})
    read = sorted({*variables, *map(schema.names.index, fit.recipe.beside.numbers)})
    limit = rows_to_look_at(len(read))
    cells = reader.ends(read, (), limit).numbers[:limit]
    x = np.full((len(cells), len(schema.names)), np.nan)
    x[:, read] = cells
    gone = [row.position for row in roles.rows if row.label not in offer.changes.get("include_rows", ())]
    x = x[~np.isin(np.arange(len(x)), gone)]
    for k in included:
        if codes := roles.gap_codes.get(schema.names[k]):
            x[:, k] = np.where(np.isnan(x[:, k]), codes[0], x[:, k])
            x[: len(codes), k] = codes  # which may stand in later rows only
    table = WrappingReader(ArrayReader(x), replace(schema, n_rows=len(x), access="memory"))
    return Source(table, Selection(Columns(variables), gaps_are_zero=options.missing == "zero"))


def _in_the_way(source: Source, options: Options) -> Iterator[str]:
    x = source.whole().x
    if options.missing == "error" and np.isnan(x).any():
        yield "missing"
    if options.polychoric:
        from eigenlens._fit.estimates.polychoric import MOST_ANSWERS

        if any(len(np.unique(column[~np.isnan(column)])) > MOST_ANSWERS for column in x.T):
            yield "polychoric"
    if steps := options.given(STEP_OPTIONS):
        with suppress(InputError):
            if not prepared(source, Options(**steps, missing=options.missing))[0].unfit_rows():
                return
        yield from steps
