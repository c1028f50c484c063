"""The library's remedies, made to suit the command that runs. The library does not know which that is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import click

from eigenlens._cli.unsetting import names_in
from eigenlens._text.remedies import Remedy

_UNMERGEABLE: dict[str, list[object]] = {
    "mixed": [True],
    "robust": [True],
    "missing": ["impute", "pairwise"],
    "weight_kind": ["sampling"],
}
"""The values after which a fit cannot be saved with ``--mergeable``."""


def for_this_command(remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    context = click.get_current_context()
    taken = [each for each in remedies if _takes(context.command.params, each.changes)]
    return tuple(map(_without_merging, taken) if context.params.get("mergeable") else taken)


def _takes(parameters: Sequence[click.Parameter], changes: Mapping[str, Any]) -> bool:
    kinds = {parameter.name: parameter.type for parameter in parameters}
    return {*changes.get("unset", ())} <= {*names_in(parameters).values()} and all(
        name in kinds and (not isinstance(kind := kinds[name], click.Choice) or value in kind.choices)
        for name, value in changes.items()
        if name != "unset"
    )


def _without_merging(offer: Remedy) -> Remedy:
    if any(offer.changes.get(name) in values for name, values in _UNMERGEABLE.items()):
        return replace(offer, arguments=(*offer.arguments, "--unset", "mergeable"))
    return offer
