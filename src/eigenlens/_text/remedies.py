"""Remedies: the changes to the options that a note or a refusal offers, and how the command spells them."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

_COMMAS = frozenset(",、，")


@dataclass(frozen=True)
class Remedy:
    """One way to put a table right.

    ``label`` is the words for a button, and ``arguments`` are the words to add to the command. ``changes``
    says the same in Python's terms: a list there is added to the option's list, and any other value replaces
    the option's. The options listed under ``unset`` first go back to their defaults.
    """

    label: str
    arguments: tuple[str, ...]
    changes: Mapping[str, Any] = field(compare=False)


def remedy(label: str, /, **changes: Any) -> Remedy:
    """The remedy that sets these options.

    >>> remedy("Leave it out", exclude=["Total"], scale=True).arguments
    ('--exclude', 'Total', '--scale')
    >>> remedy("Keep two", n_components=2, unset=["variance", "column_weights"]).arguments
    ('--unset', 'variance,column-weights', '-k', '2')
    """
    if unset := changes.pop("unset", None):
        changes = {"unset": list(unset), **changes}
    return Remedy(label, tuple(as_arguments(changes)), changes)


def as_arguments(options: Mapping[str, Any]) -> list[str]:
    """These options as words of the command."""
    return [word for name, value in options.items() for word in _words(name, value)]


def as_data(remedies: Collection[Remedy]) -> list[dict[str, object]]:
    """The remedies as the JSON gives them."""
    return [{"label": each.label, "arguments": list(each.arguments)} for each in remedies]


def _words(name: str, value: Any) -> list[str]:
    flag = "-k" if name == "n_components" else "--" + name.replace("_", "-")
    if name == "scale" and value == "pareto":
        return ["--pareto"]
    if name == "unset":
        return [flag, ",".join(value).replace("_", "-")]
    if value is True:
        return [flag, "*"] if name in ("log", "log1p") else [flag]
    if value is False:
        return [f"--no-{name}"] if name in ("normalize", "progress") else []
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, str | os.PathLike) or not isinstance(value, Collection):
        return [] if value is None else [flag, str(value)]
    items = [str(item) for item in value]
    # A list is joined by commas unless that could be misread. Then each item gets the flag to itself.
    is_plain = all(item and item == item.strip() and _COMMAS.isdisjoint(item) for item in items)
    if is_plain and name != "na_values" and items:
        return [flag, ",".join(items)]
    return [word for item in items for word in (flag, item)]
