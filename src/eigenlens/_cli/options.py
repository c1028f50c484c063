"""The options, in the groups that the commands share. Their help is under ``cli.help`` in the catalogues."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import click

from eigenlens._text import LANGUAGES

PATH = click.Path(readable=False)
"""Completed by the shell but not checked here, since the readers and writers have better messages."""


class Option:
    """Declares a field as the option of the same name. The settings are those of ``click.Option``."""

    def __init__(self, metavar: str | None = None, *, short: str = "", **settings: Any) -> None:
        self.short, self.settings = short, {"metavar": metavar, **settings}


class GroupedOption(click.Option):
    def __init__(self, group: str, flags: Sequence[str], **settings: Any) -> None:
        super().__init__(flags, **settings)
        self.group = group


def _one_of(*choices: str) -> Option:
    return Option("|".join(choices), type=click.Choice(choices))


_Flag = Annotated[bool, Option(is_flag=True)]
_Column = Annotated[str | None, Option("COLUMN")]
_Columns = Annotated[Sequence[str], Option("COLUMNS", multiple=True)]
_Rows = Annotated[Sequence[str], Option("LABELS", multiple=True)]


@dataclass
class Fitting:
    n_components: Annotated[str | None, Option("N|auto", short="-k")]
    variance: Annotated[float | None, Option("SHARE", type=float)]
    scale: _Flag
    missing: Annotated[str | None, _one_of("drop", "pairwise", "impute", "error")]
    solver: Annotated[str | None, _one_of("auto", "covariance", "gram", "qr", "krylov")]


@dataclass
class Selecting:
    columns: _Columns
    exclude: _Columns
    labels: _Column
    supplementary: _Columns
    exclude_rows: _Rows
    supplementary_rows: _Rows
    weights: _Column


@dataclass
class Reading:
    sheet: Annotated[str | None, Option("NAME")]
    encoding: Annotated[str | None, Option("NAME")]
    separator: Annotated[str | None, Option("MARK")]
    decimal: Annotated[str | None, Option("MARK")]
    header: Annotated[int | None, Option("LINE", type=int)]
    na_values: Annotated[Sequence[str], Option("MARKS", multiple=True)]


@dataclass
class Results:
    json: _Flag
    scores: Annotated[str | None, Option("OUT", type=PATH)]
    tables: Annotated[str | None, Option("OUT.xlsx", type=PATH)]
    save: Annotated[str | None, Option("MODEL.json", type=PATH)]
    report: Annotated[str | None, Option("OUT.html", type=PATH)]
    figures: Annotated[str | None, Option("DIR", type=PATH)]
    color: _Column
    rotate: Annotated[str | None, _one_of("varimax", "promax", "oblimin")]


@dataclass
class Scoring:
    output: Annotated[str | None, Option("OUT", short="-o", type=PATH)]
    labels: _Column
    outliers: _Flag


@dataclass
class Focus:
    row: Annotated[str | None, Option("LABEL")]
    variable: _Column
    component: Annotated[str, Option("J", default="1")]
    output: Annotated[str | None, Option("OUT.html", short="-o", type=PATH)]


@dataclass
class Display:
    lang: Annotated[str | None, _one_of(*LANGUAGES)]
    progress: _Flag
    no_progress: _Flag
