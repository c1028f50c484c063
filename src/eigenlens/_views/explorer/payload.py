"""The numbers and names that the page's scripts draw, in the shapes that ``payload.js`` describes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.supplementary import first_against_the_rest
from eigenlens._stats.components import Components
from eigenlens._stats.groups.grouping import as_scale
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._views.drawn.legend_groups import split
from eigenlens._views.explorer import captions
from eigenlens._views.explorer.contents import FEWEST_HELD, LONGEST_TEXT, Contents, Excerpt, variable_of
from eigenlens._views.explorer.held_rows import HeldRows, Positions
from eigenlens._views.explorer.packing import Packed, pack
from eigenlens._views.summary.meaning import meaning_of

Json = dict[str, Any]

_MOST_BYTES = 9_500_000
"""With plotly.js and the scripts, the file then stays under 15 MB."""
_TRIAL_CELLS = 100_000
_TYPICAL_ROWS = 3000
_MOST_EXCLUDED_BYTES = 2_000_000


def packed_payload(contents: Contents) -> tuple[Packed, int]:
    """The payload, cut down until it fits, and how many rows it then has. Values go first, and then rows."""
    excerpt, bare = contents.excerpt, pack(_payload(contents, None, 0))
    if excerpt is None:
        return bare, 0
    rows, limit, n_held = excerpt.rows, len(excerpt.rows), excerpt.rows.values.shape[1]
    # Packing is slow, so a few rows are tried first, to tell roughly what all of them would take.
    trial = rows.thinned(max(_TRIAL_CELLS // n_held, 10))
    while True:
        packed = pack(_payload(contents, trial, n_held))
        untried = (len(packed.arrays) - len(bare.arrays)) * (len(rows) / len(trial) - 1)
        fitting = (_MOST_BYTES - bare.size) / (packed.size - bare.size + untried)
        if fitting >= 1 and len(trial) == len(rows):
            return packed, len(rows)
        if fitting < 1:
            n_fitting = 0.97 * fitting * n_held
            n_held = max(min(n_held, FEWEST_HELD), int(n_fitting))
            if n_fitting < n_held:
                limit = int(limit * n_fitting / n_held)
                rows = rows.thinned(limit)
        trial = rows


def _payload(contents: Contents, rows: HeldRows | None, n_held: int) -> Json:
    summary, excerpt, listed = contents.summary, contents.excerpt, np.sort(contents.variables)
    return {
        "captions": captions.by_element(contents, rows, n_held),
        "checks": summary.checks if contents.is_file else [],
        "sets": _sets(contents, listed, rows),
        "variables": _variables(contents, listed, rows, n_held),
        "rows": _rows(contents, excerpt, rows) if excerpt and rows else _NO_ROWS,
        **_left_out(contents),
        "categories": list(map(_cut, categories_of(summary.fit.recipe))),
        "color": _first_color(contents),
        "valueRemark": say("explorer.prepared") if summary.fit.recipe else "",
        "cloudRemark": captions.cloud_remark(contents),
    }


def _first_color(contents: Contents) -> str | None:
    fit, coloring = contents.summary.fit, contents.coloring
    if coloring is None or fit.source is None:
        clusters = contents.summary.clusters
        return say("explorer.cluster") if clusters and clusters.n_clusters > 1 else None
    if (k := variable_of(fit.source, coloring.column)) is not None:
        return _cut(captions.as_analysed(fit, [k])[0])
    return _cut(coloring.title or say("explorer.given_color"))


def _sets(contents: Contents, listed: Positions, rows: HeldRows | None) -> list[Json]:
    summary, excerpt, sets, first = contents.summary, contents.excerpt, [], 0
    moments = excerpt.totals.supplementary if excerpt else []
    types = [excerpt.source.reader.schema.types[k] for k in excerpt.numbers] if excerpt else []
    supplementary = np.array(list(map(first_against_the_rest, moments, types)))
    for components in contents.sets:
        count = min(len(components.names), contents.n_components)
        correlations, described = components.structure[listed], []
        means = _category_means(components)
        for j in range(count):
            extra = supplementary[:, first + j] if moments else np.empty(0)
            pattern = np.append(components.loadings[listed, j], extra * np.nan)
            described.append(
                _component(components, j, rows.scores[:, first + j] if rows else np.empty(0))
                | {
                    "kept": bool(components.rotation) or j < summary.count.k,
                    "loadings": np.append(correlations[:, j], extra).round(5),
                    "categoryMeans": means[:, j],
                    "pattern": pattern.round(5) if components.oblique else None,
                }
            )
        sets.append(
            {
                "name": say("explorer.rotated" if components.rotation else "explorer.principal"),
                "caption": captions.set_caption(contents, components),
                "oblique": components.oblique,
                "components": described,
            }
        )
        first += count
    return sets


def _category_means(components: Components) -> Floats:
    """A 0/1 variable's correlation with the scores fixes the mean score of the rows that have the 1."""
    fit, n = components.fit, components.fit.basis.weight
    shares = np.array([each.share for each in categories_of(fit.recipe).values()])[:, None]
    correlations = np.nan_to_num(components.structure[fit.shape.p - len(shares) :])
    return np.asarray(correlations * np.sqrt(components.score_variances * (1 / shares - 1) * (n - 1) / n))


def _component(components: Components, j: int, scores: Floats) -> Json:
    name, share = components.names[j], float(components.shares[j])
    spread = math.sqrt(components.score_variances[j])
    # The components share a number of decimals, unless that would leave this one under three digits.
    decimals = max(_decimals(math.sqrt(components.score_variances[0])), _decimals(spread) - 1)
    return {
        "name": name,
        "title": say("explorer.axis", name=name, share=share),
        "share": share,
        "description": _cut(meaning_of(components, j).sentence),
        "spread": spread,
        "decimals": decimals,
        "scores": scores.round(decimals),
    }


def _variables(contents: Contents, listed: Positions, rows: HeldRows | None, n_held: int) -> Json:
    fit, excerpt = contents.summary.fit, contents.excerpt
    all_names, held = fit.names, contents.variables[:n_held].tolist()
    names = [all_names[k] for k in listed]
    found = {
        k: {"name": _cut(heading), "values": rows.values[:, place]}
        | ({"filled": np.flatnonzero(rows.filled[:, place])} if rows.filled.size else {})
        for place, (k, heading) in enumerate(zip(held, captions.as_analysed(fit, held), strict=True))
        if rows
    }
    columns = [found.get(k) for k in listed.tolist()]
    mean, std = fit.basis.centring.mean[listed], fit.basis.centring.std[listed]
    if excerpt and rows:
        for place, moments in enumerate(excerpt.totals.supplementary):
            names.append(excerpt.source.reader.schema.names[excerpt.numbers[place]])
            columns.append({"name": _cut(names[-1]), "values": rows.numbers[:, place]})
            with np.errstate(all="ignore"):  # it may have no values at all
                mean = np.append(mean, moments.shift[0] + moments.offset[0])
                std = np.append(std, np.sqrt(moments.variances[0]))
    return {
        "names": list(map(_cut, names)),
        "analysed": len(listed),
        "mean": mean,
        "std": std,
        "columns": columns,
    }


_NO_ROWS = {
    **dict.fromkeys(("heading", "absence", "outlyingRemark"), ""),
    **dict.fromkeys(("labels", "optionNames", "distances", "columns"), ()),
    **dict.fromkeys(("skipped", "lineOffsets", "weights", "meanWeights", "typical", "outlying"), np.empty(0)),
    "unfitted": {"name": "", "remark": ""},
    "sampled": False,
}


def _rows(contents: Contents, excerpt: Excerpt, rows: HeldRows) -> Json:
    names, coloring, monitor = excerpt.source.reader.schema.names, contents.coloring, excerpt.monitor
    numbers = dict(zip(excerpt.numbers, rows.numbers.T, strict=True))
    typed = dict(zip(excerpt.texts, rows.texts.T, strict=True))
    columns = [_column(names[k], typed[k], numbers.get(k)) for k in sorted(typed)]
    if coloring and coloring.values is not None:
        columns.insert(
            0, _column(coloring.title or say("explorer.given_color"), coloring.values[rows.positions])
        )
    if clusters := contents.summary.clusters:
        groups = [{"name": str(number), "real": True} for number in range(1, clusters.n_clusters + 1)]
        numbered = {"values": rows.clusters - 1, "numbers": rows.clusters, "groups": groups}
        columns.insert(0, {"name": say("explorer.cluster"), **numbered})
    positions = excerpt.source.selection.in_input(rows.positions).tolist()
    labels = list(map(_cut, rows.labels))
    names_to_paste = map(contents.option_names.get, positions, labels)
    return {
        "heading": _cut(excerpt.source.label_name or "row"),
        "labels": labels,
        # These three are written as differences, which take next to no room once they are deflated.
        "skipped": np.diff(positions, prepend=-1) - 1,
        "lineOffsets": np.array([contents.lines[row] for row in positions], float) - positions,
        "optionNames": np.array(
            ["" if name == label else name for name, label in zip(names_to_paste, labels, strict=True)],
            object,
        ),
        "weights": rows.weights,
        "meanWeights": rows.mean_weights(excerpt.totals).astype(np.float32),
        "typical": rows.random(_TYPICAL_ROWS),
        "outlying": np.argsort(-rows.excess, kind="stable")[: np.count_nonzero(rows.excess)],
        "outlyingRemark": captions.outlying_remark(excerpt, rows),
        "unfitted": captions.unfitted_rows(contents.summary.fit),
        "distances": _distances(monitor, rows) if monitor else [],
        "columns": columns,
        "sampled": len(rows) < excerpt.totals.n_placed,
        "absence": captions.absence(excerpt, rows),
    }


def _distances(monitor: Monitor, rows: HeldRows) -> list[Json]:
    own, new = monitor.limits, monitor.new_limits
    limits = {"T²": (own.t2, new.t2), "Q": (own.q, new.q)}
    return [
        {
            "name": name,
            "values": values.round(_decimals(limit)),
            "limit": limit,
            "unfittedLimit": for_unfitted if for_unfitted < math.inf else None,
        }
        for (name, (limit, for_unfitted)), values in zip(limits.items(), rows.distances.T, strict=True)
        if 0 < limit < math.inf
    ]


def _column(name: str, cells: NDArray[Any], numbers: Floats | None = None) -> Json:
    """As groups or as a scale, by the rule that the figures follow. ``numbers`` are the cells' values."""
    column: Json = {"name": _cut(name)}
    scale = as_scale(cells if numbers is None else numbers, name)
    if cells.dtype.kind == "M":
        cells = np.where(np.isnat(cells), "", np.datetime_as_string(cells, "auto"))
    if cells.dtype.kind == "f":
        column["numbers"] = cells
    else:
        column["texts"] = np.array(["" if cell is None else _cut(str(cell)) for cell in cells], object)
    if scale is not None:
        is_dated = scale.dtype.kind == "M"
        return column | {
            "values": (scale - np.datetime64(0, "s")) / np.timedelta64(1, "s") if is_dated else scale
        }
    groups = split(cells)
    return column | {
        "values": np.argmax([group.members for group in groups], axis=0),
        "groups": [{"name": _cut(group.name), "real": group.real} for group in groups],
    }


def _left_out(contents: Contents) -> Json:
    """The names of the rows that the fit leaves out, as far as there is room, and a count of the rest."""
    names = [name for row, name in contents.option_names.items() if row not in contents.labels]
    sizes = np.cumsum([len(name.encode(errors="replace")) + 3 for name in names])
    n_listed = int(np.searchsorted(sizes, _MOST_EXCLUDED_BYTES))
    return {"excluded": np.array(names[:n_listed], object), "unlisted": len(names) - n_listed}


def _decimals(size: float) -> int:
    """Enough for four digits of a number of this size, and never fewer than two."""
    return max(3 - math.floor(math.log10(size)), 2)


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
