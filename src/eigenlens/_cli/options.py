"""The options, in the groups that the commands share. Their help is under ``cli.help`` in the catalogues.

An option that is named like an argument of the library is passed on to it as it is.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from eigenlens._text import LANGUAGES, say

PATH = click.Path(readable=False)
"""Completed by the shell but not checked here, since the readers and writers have better messages."""

Given = Mapping[str, Any]
"""The value of each of a command's options, by its name."""


class GroupedOption(click.Option):
    def __init__(self, group: str, flags: str, metavar: str | None = None, **settings: Any) -> None:
        """Without ``metavar`` it is a flag; a ``metavar`` with bars lists its choices."""
        if metavar and "|" in metavar and "type" not in settings:
            settings["type"] = click.Choice(metavar.split("|"))
        super().__init__(flags.split(), metavar=metavar, is_flag=None if metavar else True, **settings)
        self.group = group


def values_of(options: Sequence[click.Option], given: Given) -> dict[str, Any]:
    """Those of ``options`` that were used, with their values."""
    values = {str(option.name): given.get(str(option.name)) for option in options}
    return {name: value for name, value in values.items() if value is not False and value not in (None, ())}


def require_with(given: Given, name: str, *others: str) -> None:
    """Refuse an option that would have no effect without one of ``others``."""
    if (
        given.get(name) is not False
        and given.get(name) not in (None, ())
        and all(given.get(other) in (None, False) for other in others)
    ):
        flag, *needed = (f"--{each.replace('_', '-')}" for each in (name, *others))
        raise click.UsageError(say("cli.usage.needs", option=flag, other=" / ".join(needed)))


COUNT = GroupedOption("fitting", "-k --n-components", "N|auto", type=str)
FITTING = [
    COUNT,
    GroupedOption("fitting", "--variance", "SHARE", type=float),
    GroupedOption("fitting", "--scale"),
    GroupedOption("fitting", "--missing", "auto|drop|pairwise|impute|zero|error"),
    GroupedOption("fitting", "--mixed"),
    GroupedOption("fitting", "--polychoric"),
    GroupedOption("fitting", "--robust"),
    GroupedOption("fitting", "--solver", "auto|covariance|gram|qr|krylov"),
    GroupedOption("fitting", "--matrix"),
    GroupedOption("fitting", "--n-rows", "N", type=int),
]
PREPARING = [
    GroupedOption("preparing", "--prepare", "STEPS", multiple=True),
    GroupedOption("preparing", "--per", "COLUMN"),
    GroupedOption("preparing", "--log", "COLUMNS", multiple=True),
    GroupedOption("preparing", "--log1p", "COLUMNS", multiple=True),
    GroupedOption("preparing", "--pareto"),
    GroupedOption("preparing", "--column-weights", "NAME=W,...", multiple=True),
]
EXCLUDED_ROWS = GroupedOption("selecting", "--exclude-rows", "LABELS", multiple=True)
SELECTING = [
    GroupedOption("selecting", "--as-is"),
    GroupedOption("selecting", "--columns", "COLUMNS", multiple=True),
    GroupedOption("selecting", "--exclude", "COLUMNS", multiple=True),
    GroupedOption("selecting", "--include", "COLUMNS", multiple=True),
    GroupedOption("selecting", "--labels", "COLUMN"),
    GroupedOption("selecting", "--supplementary", "COLUMNS", multiple=True),
    GroupedOption("selecting", "--categorical", "COLUMNS", multiple=True),
    GroupedOption("selecting", "--metadata", "FILE", type=PATH),
    GroupedOption("selecting", "--names", "NAMES", multiple=True),
    EXCLUDED_ROWS,
    GroupedOption("selecting", "--include-rows", "LABELS", multiple=True),
    GroupedOption("selecting", "--supplementary-rows", "LABELS", multiple=True),
    GroupedOption("selecting", "--weights", "COLUMN"),
    GroupedOption("selecting", "--weight-kind", "frequency|sampling"),
]
READING = [
    GroupedOption("reading", "--sheet", "NAME"),
    GroupedOption("reading", "--encoding", "NAME"),
    GroupedOption("reading", "--separator", "MARK"),
    GroupedOption("reading", "--decimal", "MARK"),
    GroupedOption("reading", "--header", "LINE", type=int),
    GroupedOption("reading", "--na-values", "MARKS", multiple=True),
    GroupedOption("reading", "--transpose"),
    GroupedOption("reading", "--long", "ROWS,COLUMNS,VALUES", multiple=True),
    GroupedOption("reading", "--answers", "WORDS", multiple=True),
    GroupedOption("reading", "--below-limit", "FRACTION", type=float),
    GroupedOption("reading", "--layer", "NAME"),
]
JSON = GroupedOption("results", "--json")
OUTPUTS = [
    GroupedOption("results", "--tables", "OUT.xlsx", type=PATH),
    GroupedOption("results", "--save", "MODEL.json", type=PATH),
    GroupedOption("results", "--report", "OUT.html", type=PATH),
    GroupedOption("results", "--explore", "OUT.html", type=PATH),
    GroupedOption("results", "--figures", "DIR", type=PATH),
    GroupedOption("results", "--components", "J,J"),
]
TURNING = [
    GroupedOption("following", "--flip", "COMPONENTS", multiple=True),
    GroupedOption("following", "--rotate", "varimax|promax|oblimin"),
    GroupedOption("following", "--no-normalize"),
]
CLUSTERS = GroupedOption("following", "--clusters", "N|auto", type=str)
OUTPUTS_OF_ROWS = [
    GroupedOption("results", "--mergeable"),
    GroupedOption("results", "--scores", "OUT", type=PATH),
]
SHOWN_COLUMNS = [
    GroupedOption("results", "--keep", "COLUMNS", multiple=True),
    GroupedOption("results", "--color", "COLUMN"),
]
SCORING = [
    GroupedOption("scoring", "-o --output", "OUT", type=PATH),
    GroupedOption("scoring", "--labels", "COLUMN"),
    GroupedOption("scoring", "--keep", "COLUMNS", multiple=True),
    GroupedOption("scoring", "--metadata", "FILE", type=PATH),
    GroupedOption("scoring", "--whiten"),
    GroupedOption("scoring", "--missing", "blank|impute"),
    GroupedOption("scoring", "--outliers"),
    GroupedOption("scoring", "--level", "P", type=float),
    GroupedOption("scoring", "--dtype", "float64|float32"),
    GroupedOption("scoring", "--figures", "DIR", type=PATH),
]
FOCUS = [
    GroupedOption("lesson", "--row", "LABEL"),
    GroupedOption("lesson", "--variable", "COLUMN"),
    GroupedOption("lesson", "--component", "J", default="1"),
    GroupedOption("lesson", "-o --output", "OUT.html", type=PATH),
]
SERVING = [
    GroupedOption("serving", "--port", "N", type=click.IntRange(0, 65535)),
    GroupedOption("serving", "--no-browser"),
]
LANGUAGE = GroupedOption("display", "--lang", "|".join(LANGUAGES))
UNSET = GroupedOption("undoing", "--unset", "OPTIONS", multiple=True)
DISPLAY = [
    LANGUAGE,
    GroupedOption("display", "--progress"),
    GroupedOption("display", "--no-progress"),
]
