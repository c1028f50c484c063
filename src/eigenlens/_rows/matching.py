"""Finding a model's variables in new data: by name, or by position where either side has no names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from eigenlens._read.containers.wrappers import WrappingReader
from eigenlens._read.tabular import Reader, Schema, made_up_names
from eigenlens._rows.chunks import Selection
from eigenlens._rows.columns import Columns, Finder, compact
from eigenlens._rows.preparing import Beside, Preparing, UnfitWatch
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.hints import suggestion
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Naming:
    """What a model remembers of the table it was fitted on."""

    variables: tuple[str, ...] | tuple[int, ...]
    """The analysed ones. Where there is a recipe, new rows need its inputs instead."""
    label_column: str | None = None
    unnamed_width: int | None = None
    """The number of columns of a table that had no names; its variables are some of x1, x2, …"""
    weight_column: str | None = None
    given_names: tuple[str, ...] = ()
    """All of ``names=`` where not every column is a variable. They name the columns of new arrays too."""
    headings: Any = field(default=None, compare=False)
    """A pandas index of the variables' own labels, where these are not text. A model file has none."""
    by_coordinates: bool = False
    """Whether the headings are those of an xarray field, and label the results."""

    @classmethod
    def of(cls, source: Source) -> Self:
        schema, columns = source.reader.schema, source.selection.columns
        # A category has a name of its own, and is no heading of the table.
        are_columns = not source.selection.beside.texts
        headings = (
            schema.headings[list(source.origins)] if are_columns and schema.headings is not None else None
        )
        is_numbered = schema.numbered and are_columns
        is_partly_used = schema.renamed and columns.variables != range(schema.n_own)
        return cls(
            tuple(map(int, source.names)) if is_numbered and headings is None else tuple(source.names),
            source.label_name if schema.named else None,
            None if schema.named else schema.n_own,
            None if columns.weight is None else schema.names[columns.weight],
            tuple(schema.names[: schema.n_own]) if is_partly_used else (),
            headings,
            by_coordinates=is_numbered and headings is not None,
        )


def matched_source(
    reader: Reader,
    naming: Naming,
    recipe: Preparing | None = None,
    labels: object = None,
    *,
    weighted: bool = False,
) -> Source:
    """New rows as a model sees them.

    ``weighted`` is for rows that are to count as fitted ones. It takes their weights from the column that
    the fit used, and refuses a row that a step cannot take, which is otherwise left blank.
    """
    if naming.given_names and not (schema := reader.schema).named and schema.n_own == len(naming.given_names):
        names = [*naming.given_names, *schema.names[schema.n_own :]]
        reader = WrappingReader(reader, replace(schema, names=names, named=True))
    weight = (naming.weight_column,) if weighted and naming.weight_column is not None else ()
    if not (recipe or weight):
        return Source(reader, Selection(match_columns(reader.schema, naming, labels)))
    inputs, beside = (
        (recipe.inputs, recipe.beside) if recipe else (tuple(map(str, naming.variables)), Beside())
    )
    others = [*beside.numbers, *beside.texts, *weight]
    if others and not reader.schema.named and reader.schema.n_own != naming.unnamed_width:
        raise InputError(say("prepare.needs_names", names=others))
    columns = match_columns(reader.schema, replace(naming, variables=(*inputs, *others)), labels)
    place = dict(zip(others, columns.variables[len(inputs) :], strict=True))
    variables = compact(list(columns.variables[: len(inputs)]))
    selection = Selection(
        replace(columns, variables=variables, weight=place[weight[0]] if weight else None),
        recipe=recipe or None,
        beside=Beside(*(tuple(place[name] for name in names) for names in beside)),
        unfit=UnfitWatch(),
        is_new=not weighted,
    )
    return Source(reader, selection)


def match_columns(schema: Schema, naming: Naming, labels: object = None) -> Columns:
    is_plain = labels is None and schema.label is None and not schema.n_metadata
    if is_plain and tuple(schema.names) == naming.variables:
        return Columns(range(len(schema.names)))
    find, wanted = Finder(schema), [str(name) for name in naming.variables]
    by_name = [find.get(name) for name in wanted]
    label = find.get(naming.label_column) if naming.label_column is not None and schema.named else None
    label = find.one(labels, "labels") if labels is not None else label
    if schema.named and (naming.unnamed_width is None or any(k is not None for k in by_name)):
        positions = [k for k in by_name if k is not None]
        if missing := [name for name, k in zip(wanted, by_name, strict=True) if k is None]:
            spare = sorted(set(schema.names) - set(wanted)) or list(schema.names)
            hint = suggestion(missing[0], spare)
            if hint.key != "common.did_you_mean":
                hint = say("fit.columns_there", names=list(schema.names))
            where = schema.origin or say("fit.the_data")
            raise InputError(say("fit.missing_variables", where=where, names=missing, hint=hint))
    else:
        positions = _by_position(schema, naming, wanted, label)
    if label is None and schema.label not in positions:
        label = schema.label
    return Columns(compact(positions), label)


def doubts(schema: Schema, naming: Naming) -> Iterator[Note]:
    """Warnings that the columns which bear the variables' names may not be those variables."""
    if tuple(schema.names) == naming.variables and not schema.repeats:
        return
    wanted = set(map(str, naming.variables))
    names = dict.fromkeys(old for name, old in schema.repeats.items() if old in wanted and name not in wanted)
    if names:
        yield Note(
            "repeated-name", "warning", say("fit.first_of_repeats", where=schema.origin, names=list(names))
        )
    for vector in (name.removesuffix("[0]") for name in wanted if name.endswith("[0]")):
        used, found = (sum(name.startswith(vector + "[") for name in each) for each in (wanted, schema.names))
        if found > used and f"{vector}[{used - 1}]" in wanted:
            yield Note("layout", "warning", say("fit.longer_vectors", column=vector, found=found, used=used))


def _by_position(schema: Schema, naming: Naming, wanted: Sequence[str], label: int | None) -> list[int]:
    width = schema.n_own
    if width == naming.unnamed_width:
        names = [*made_up_names(width), *schema.names[width:]] if schema.named else schema.names
        places = {name: k for k, name in enumerate(names)}
        if all(name in places and schema.types[places[name]] is not None for name in wanted):
            return [places[name] for name in wanted]
    numeric = [k for k in range(width) if schema.types[k] is not None and k != label]
    if len(numeric) > len(wanted):
        numeric = [k for k in numeric if k != schema.label and k not in schema.set_aside]
    if len(numeric) != len(wanted):
        raise InputError(say("fit.wrong_width", found=len(numeric), expected=len(wanted), names=list(wanted)))
    return numeric
