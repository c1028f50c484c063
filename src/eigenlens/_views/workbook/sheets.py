"""The sheets of ``--tables``."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk
from eigenlens._run.outcome import Outcome
from eigenlens._stats.adequacy import msa_of
from eigenlens._stats.clusters.cluster import Clusters
from eigenlens._stats.components import Components
from eigenlens._stats.groups.describe import GroupComparison, describe_groups
from eigenlens._stats.groups.grouping import tested_groupings
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._stats.rotation.scales import Scales
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._views.score_tables import NamedColumns, beside_kept_columns, fitted_scores
from eigenlens._views.summary.summary import Summary
from eigenlens._views.summary.treatment import treatment

# These tables are built in memory and seldom read when large, so a large analysis goes without them.
_MOST_VARIABLES_FOR_MATRIX = 500
_MOST_ROWS_FOR_DIAGNOSTICS = 20_000

_Sheets = Iterator[tuple[str, Any]]


def sheets(outcome: Outcome, summary: Summary) -> dict[str, Any]:
    tables = [*_by_variable(summary.fit), *_groups(summary)]
    if summary.rotation:
        tables += _rotated(summary.rotation)
    if summary.fit.source:
        tables += _by_row(outcome)
    tables += [*_remarks(summary), *_clusters(summary), *_scales(summary), *_adequacy(summary)]
    if outcome.options.mixed:
        tables.append(("squared_loadings", Analysis(summary.fit).squared_loadings))
    return {say(f"workbook.sheets.{name}"): table for name, table in tables}


def _heading(name: object) -> str:
    return say(f"workbook.headings.{name}")


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=_heading)


def _by_variable(fit: Fit) -> _Sheets:
    result = Analysis(fit)
    yield "variance", result.variance_table.rename(columns=lambda name: say(f"model.{name}"))
    for name in "loadings", "eigenvectors", "composition", "cross_covariance":
        yield name, getattr(result, name)
    known = [getattr(result, name) for name in ("mean", "std", "communalities") if name not in fit.unknown]
    yield "variables", _headed(pd.concat(known, axis=1))
    if fit.shape.p <= _MOST_VARIABLES_FOR_MATRIX and (fit.source or fit.moments.full):
        yield fit.basis.centring.scaling.matrix, result.covariance
    for name in ("supplementary_loadings", "category_means") if fit.has_supplementary_columns else ():
        if len(table := getattr(result, name)):
            yield name, table.rename_axis(index=[None] * table.index.nlevels)


def _groups(summary: Summary) -> _Sheets:
    if groupings := tested_groupings(summary.fit, summary.color):
        every = filter(None, [Components.of(summary.fit), summary.rotation])
        found = [GroupComparison(describe_groups(each, groupings)) for each in every]
        for name in "tests", "categories":
            table = _headed(pd.concat([getattr(each, name) for each in found]))
            yield f"group_{name}", table.rename_axis(index=_heading)


def _rotated(rotation: Components) -> _Sheets:
    tables = Rotation(rotation)
    yield "pattern", tables.loadings
    yield "sorted_pattern", tables.table().rename(columns={"communality": _heading("communality")})
    variances = {_heading("variance"): rotation.variances, say("model.share"): rotation.shares}
    yield "rotated_variance", pd.DataFrame(variances, rotation.names)
    if rotation.oblique:
        yield "structure", tables.structure
        yield "correlations", tables.correlations


def _by_row(outcome: Outcome) -> _Sheets:
    fit = outcome.fit
    yield "scores", fitted_scores(outcome, ".xlsx")
    if fit.shape.n <= _MOST_ROWS_FOR_DIAGNOSTICS:
        for name in "row_contributions", "row_cos2":
            yield name, getattr(Analysis(fit), name).rename_axis(index=fit.rows().label_name or "row")


def _remarks(summary: Summary) -> _Sheets:
    lines = [("info", "", sentence) for sentence in treatment(summary.fit)]
    lines += [(note.level, note.code, str(note.message)) for note in summary.notes]
    if lines:
        headings = map(_heading, ("level", "code", "message"))
        yield "notes", [dict(zip(headings, np.array(lines, object).T, strict=True))]


def _clusters(summary: Summary) -> _Sheets:
    if summary.clusters is None:
        return
    found, name = Clusters(summary.clusters), _heading("cluster")
    typical = found.typical.map(lambda labels: say("common.comma").join(map(str, labels)))
    overview = _headed(pd.concat([found.sizes.rename("n"), typical], axis=1))
    yield "clusters", pd.concat([overview, found.centres], axis=1).rename_axis(name)
    yield "cluster_profile", _headed(found.profile).rename_axis([name, _heading("column")])


def _scales(summary: Summary) -> _Sheets:
    if (scoring := summary.scales) is None:
        return
    scales, names = Scales(scoring), scoring.components.names
    yield "scale_items", _headed(scales.items)
    sizes = [len(each.items) for each in scoring.scales]
    yield "scales", _headed(scales.alpha.to_frame().assign(items=sizes))

    def means(chunk: Chunk) -> NamedColumns:
        return dict(zip(names, scoring.means(chunk).T, strict=True))

    yield "scale_scores", beside_kept_columns(summary.fit.rows(), means, summary.keep, ".xlsx")


def _adequacy(summary: Summary) -> _Sheets:
    if not isinstance(found := summary.adequacy, InputError):
        names = [_heading("all_variables"), *summary.fit.names]
        yield "adequacy", pd.DataFrame({"KMO": [found.kmo, *msa_of(found)]}, names)
