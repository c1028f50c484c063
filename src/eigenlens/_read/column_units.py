"""The unit that is typed beside a column's numbers has to be the same in every file and in new rows."""

from collections.abc import Iterable, Mapping

from eigenlens._read.tabular import Schema
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError


def units_conflict(one: str, other: str) -> bool:
    """A bare number is taken to be in its neighbours' unit, but beside 12% it could be 0.12 or 12."""
    return one != other and (bool(one and other) or "%" in (one, other))


def require_units(
    schema: Schema, columns: Iterable[int], units: Mapping[str, str] | None, other_file: str | None = None
) -> None:
    """Refuse if one of these columns is typed in another unit than ``units`` gives for its name.

    ``units`` are those of ``other_file``, or else of a model's fit; ``None`` says that they are not known.
    Only text files and sheets have units, so numbers in memory are taken as they are.
    """
    own = schema.conventions.get("units")
    if units is None or own is None or own == units:
        return
    for name in (schema.names[column] for column in columns if schema.types[column] is not None):
        here, there = own.get(name, ""), units.get(name, "")
        if units_conflict(here, there):
            hint = say("files.units.percent_cells") if {here, there} == {"", "%"} else ""
            values = {"column": name, "here": unit_words(here), "there": unit_words(there), "hint": hint}
            values["file"] = schema.origin or ""
            if other_file is None:
                raise InputError(say("files.units.as_fitted", **values))
            message = say("files.units.across_files", other=other_file, **values)
            raise InputError(message, [excluding([name])])


def unit_words(unit: str) -> str:
    return say("files.units.in_unit", unit=unit) if unit else say("files.units.bare")
