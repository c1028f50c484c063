"""``--unset``: taking back earlier options of the command, so that a remedy only has to add words."""

from collections.abc import Iterator, Sequence
from itertools import islice

import click

from eigenlens._cli.lists import split_plainly

_SETTING = {"pareto": "scale", "no_normalize": "normalize"}
"""The flags that set an option of another name."""


def in_force(words: Sequence[str], context: click.Context) -> list[str]:
    """``words`` without the options that a later one takes back."""
    options = [each for each in context.command.params if isinstance(each, click.Option)]
    by_flag = {flag: option for option in options for flag in option.opts}
    kept: list[tuple[str | None, list[str]]] = []
    for option, typed in _by_option(words, by_flag):
        name = _setting_of(option) if option else None
        if name == "unset":
            values = typed[1:] or typed[0].split("=", 1)[1:]
            unset = {_named(each, options, context) for each in split_plainly(values)}
            kept = [each for each in kept if each[0] not in unset]
        elif name == "scale":  # --scale and --pareto replace each other
            kept = [each for each in kept if each[0] != name]
        kept.append((name, typed))
    return [word for _, typed in kept for word in typed]


def names_in(options: Sequence[click.Parameter]) -> dict[str, str]:
    """For each way to write an option in ``--unset``, the name of what it sets."""
    spellings = ((spelling, each) for each in options for spelling in (*each.opts, _setting_of(each)))
    return {spelling.lstrip("-").replace("_", "-"): _setting_of(each) for spelling, each in spellings}


def _by_option(
    words: Sequence[str], by_flag: dict[str, click.Option]
) -> Iterator[tuple[click.Option | None, list[str]]]:
    """Each option with the words that give it, and each other word by itself."""
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            yield None, [word, *remaining]
        else:
            option = by_flag.get(word.partition("=")[0] if word.startswith("--") else word[:2])
            value_follows = option is not None and not option.is_flag and word in by_flag
            yield option, [word, *islice(remaining, int(value_follows))]


def _setting_of(option: click.Parameter) -> str:
    return _SETTING.get(str(option.name), str(option.name))


def _named(spelling: str, options: Sequence[click.Option], context: click.Context) -> str:
    known, name = names_in(options), spelling.lstrip("-").replace("_", "-")
    if name not in known:
        from eigenlens._cli.usage import no_such_option

        raise click.UsageError(no_such_option(spelling, known), context)
    return known[name]
