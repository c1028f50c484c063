"""The roles that the user gave to columns. No rule overrules them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eigenlens._options import Options, as_list
from eigenlens._read.tabular import Schema
from eigenlens._roles.taken import ColumnRole
from eigenlens._rows.columns import Finder
from eigenlens._text import say
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class Named:
    offered: Sequence[int]
    """The columns to fit, in order, if they can be fitted and no rule leaves them out."""
    wanted: dict[int, bool]
    """Those that ``columns`` or ``include`` asks for, each with whether it was named by itself."""
    included: frozenset[int]
    roles: dict[int, ColumnRole]
    """Of the columns that are not offered because they were given another role."""
    label: int | None
    weight: int | None
    supplementary: tuple[int, ...]
    is_listed: bool
    """Whether ``columns`` was given, so that no other column is offered."""


def _prepared_by_name(find: Finder, options: Options) -> list[int]:
    """Whoever takes a column's logarithm or gives it a weight means it to be a measurement."""
    weighted = options.column_weights.keys() if hasattr(options.column_weights, "keys") else None
    given = [each for each in (options.per, options.log, options.log1p, weighted) if each is not True]
    return [k for each in given for name in as_list(each) if (k := find.get(name)) is not None]


def named_columns(schema: Schema, options: Options, labels: Any, weight: Any) -> Named:
    """``labels`` and ``weight`` are those options if they name a column."""
    find = Finder(schema)
    asked, included, excluded, supplementary, categorical = (
        find.many(getattr(options, option), option)
        for option in ("columns", "include", "exclude", "supplementary", "categorical")
    )
    label = None if labels is None else find.one(labels, "labels")
    weights = None if weight is None else find.one(weight, "weights")
    if weights is not None and schema.types[weights] is None:
        raise InputError(say("roles.text_weights", column=schema.names[weights]))
    if options.mixed:  # which fits the table's own categories
        included |= {k: True for k in categorical if k < schema.n_own}
        categorical = {k: True for k in categorical if k >= schema.n_own}
    roles = dict.fromkeys(excluded, ColumnRole("excluded"))
    roles |= dict.fromkeys(supplementary, ColumnRole("supplementary"))
    roles |= dict.fromkeys(categorical, ColumnRole("category"))
    if label is not None:
        roles[label] = ColumnRole("label")
    if weights is not None:
        roles[weights] = ColumnRole("weight")
    is_listed = options.columns is not None
    wanted = {k: itself for k, itself in (asked | included).items() if k not in roles}
    if not is_listed:
        wanted |= {k: False for k in _prepared_by_name(find, options) if k not in wanted and k not in roles}
    if described := [schema.names[k] for k, itself in wanted.items() if itself and k >= schema.n_own]:
        raise InputError(say("roles.metadata_not_fitted", columns=described))
    own = range(schema.n_own)
    offered = [k for k in (wanted if is_listed else own) if k not in roles and k in own]
    aside = tuple(supplementary | categorical)
    return Named(offered, wanted, frozenset(included), roles, label, weights, aside, is_listed)
