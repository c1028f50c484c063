"""The options, in the groups that the commands share. Their help is under ``cli.help`` in the catalogues."""

from dataclasses import dataclass
from typing import Annotated, Literal

from typer import Argument, Option

# Paths stay strings, so that a message shows them as they were typed.
Files = Annotated[list[str], Argument(metavar="FILE")]
Column = Annotated[str | None, Option(metavar="COLUMN")]
Columns = Annotated[list[str] | None, Option(metavar="COLUMNS")]
Rows = Annotated[list[str] | None, Option(metavar="LABELS")]


@dataclass(frozen=True)
class Fitting:
    n_components: Annotated[str | None, Option("--n-components", "-k", metavar="N|auto")] = None
    variance: Annotated[float | None, Option(metavar="SHARE")] = None
    scale: Annotated[bool, Option("--scale")] = False
    missing: Annotated[Literal["drop", "pairwise", "impute", "error"], Option(metavar="METHOD")] = "drop"
    solver: Annotated[Literal["auto", "covariance", "gram", "qr", "krylov"], Option(metavar="NAME")] = "auto"


@dataclass(frozen=True)
class Selecting:
    columns: Columns = None
    exclude: Columns = None
    labels: Column = None
    supplementary: Columns = None
    exclude_rows: Rows = None
    supplementary_rows: Rows = None
    weights: Column = None


@dataclass(frozen=True)
class Reading:
    sheet: Annotated[str | None, Option(metavar="NAME")] = None
    encoding: Annotated[str | None, Option(metavar="NAME")] = None
    separator: Annotated[str | None, Option(metavar="MARK")] = None
    decimal: Annotated[str | None, Option(metavar="MARK")] = None
    header: Annotated[int | None, Option(metavar="LINE")] = None
    na_values: Annotated[list[str] | None, Option(metavar="MARKS")] = None


@dataclass(frozen=True)
class Results:
    json: Annotated[bool, Option("--json")] = False
    scores: Annotated[str | None, Option(metavar="OUT")] = None
    tables: Annotated[str | None, Option(metavar="OUT.xlsx")] = None
    save: Annotated[str | None, Option(metavar="MODEL.json")] = None
    report: Annotated[str | None, Option(metavar="OUT.html")] = None
    figures: Annotated[str | None, Option(metavar="DIR")] = None
    color: Column = None
    rotate: Annotated[Literal["varimax", "promax", "oblimin"] | None, Option(metavar="METHOD")] = None


@dataclass(frozen=True)
class Scoring:
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT")] = None
    labels: Column = None
    outliers: Annotated[bool, Option("--outliers")] = False


@dataclass(frozen=True)
class Lesson:
    row: Annotated[str | None, Option(metavar="LABEL")] = None
    variable: Column = None
    component: Annotated[str, Option(metavar="J")] = "1"
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT.html")] = None


@dataclass(frozen=True)
class Display:
    lang: Annotated[Literal["en", "ja"] | None, Option(metavar="en|ja")] = None
    progress: Annotated[bool | None, Option("--progress/--no-progress")] = None
