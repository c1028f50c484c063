"""The sheets of ``--tables``."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis import Analysis
from eigenlens._cli.scores import fitted_scores
from eigenlens._model import fit_of
from eigenlens._stats.components import Components
from eigenlens._stats.rotate import Rotation
from eigenlens._text import say

# These tables are built in memory and seldom read when large, so a large analysis goes without them.
_MOST_VARIABLES_FOR_MATRIX = 500
_MOST_ROWS_FOR_DIAGNOSTICS = 20_000


def sheets(result: Analysis, rotation: Components | None) -> dict[str, Any]:
    tables = [*_by_variable(result), *_rotated(rotation), *_by_row(result, rotation), *_notes(result)]
    return {say(f"cli.sheets.{name}"): table for name, table in tables}


def _by_variable(result: Analysis) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "variance", result.variance_table.rename(columns=lambda name: say(f"model.{name}"))
    for name in "loadings", "eigenvectors", "composition", "cross_covariance":
        yield name, getattr(result, name)
    variables = pd.concat([result.mean, result.std, result.communalities], axis=1)
    yield "variables", variables.rename(columns=lambda name: say(f"cli.headings.{name}"))
    if len(result.variables) <= _MOST_VARIABLES_FOR_MATRIX:
        yield (
            "correlation" if fit_of(result).basis.centring.scaling.standardises else "covariance",
            result.covariance,
        )
    for name in "supplementary_loadings", "category_means":
        if len(table := getattr(result, name)):
            yield name, table.rename_axis(index=[None] * table.index.nlevels)


def _rotated(rotation: Components | None) -> Iterator[tuple[str, pd.DataFrame]]:
    if rotation:
        tables = Rotation(rotation)
        yield "pattern", tables.loadings
        yield "rotated_variance", tables.variance.to_frame(say("cli.headings.variance"))
        if rotation.rotation != "varimax":
            yield "structure", tables.structure
            yield "correlations", tables.correlations


def _by_row(result: Analysis, rotation: Components | None) -> Iterator[tuple[str, Any]]:
    yield "scores", fitted_scores(fit_of(result), rotation)
    if fit_of(result).shape.n <= _MOST_ROWS_FOR_DIAGNOSTICS:
        for name in "row_contributions", "row_cos2":
            yield name, getattr(result, name).rename_axis(index=fit_of(result).rows().label_name or "row")


def _notes(result: Analysis) -> Iterator[tuple[str, Any]]:
    if result.notes:
        columns = {
            say(f"cli.headings.{field}"): np.array(
                [str(getattr(note, field)) for note in result.notes], object
            )
            for field in ("level", "code", "message")
        }
        yield "notes", [columns]
