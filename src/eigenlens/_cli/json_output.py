"""The object that ``--json`` prints. Programs rely on its keys, so none is ever renamed or removed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens import __version__
from eigenlens._cli import terminal
from eigenlens._cli.remedies import for_this_command
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model
from eigenlens._run.outcome import Outcome
from eigenlens._text.remedies import as_data
from eigenlens._views.outputs import summary_of

if TYPE_CHECKING:
    from eigenlens._stats.components import Components
    from eigenlens._stats.rotation.scales import Scale


def print_json(outcome: Outcome) -> None:
    fit, rotation, clusters = outcome.fit, outcome.rotation, outcome.clusters
    content = _analysis(fit) | ({"rotation": _rotation(rotation)} if rotation else {})
    content |= {
        "eigenlens": __version__,
        "estimate": fit.estimate.name,
        "recipe": fit.recipe.spellings(),
    }
    if outcome.options.mixed:
        squares = Model(fit).squared_loadings
        content["squared_loadings"] = dict(
            zip(map(str, squares.index), _listed(squares.to_numpy()), strict=True)
        )
    if clusters:
        sizes = clusters.sizes
        content["clusters"] = {
            "n_clusters": clusters.n_clusters,
            "sizes": (sizes if (sizes % 1).any() else sizes.astype(int)).tolist(),
            "reason": clusters.reason,
            "centres": _listed(clusters.centres),
        }
    if rotation and (scoring := summary_of(outcome).scales):
        content["scales"] = {scale.component: _scale(scale, fit.names) for scale in scoring.scales}
    terminal.write_json(content)


def _analysis(fit: Fit) -> dict[str, Any]:
    basis = fit.basis
    return {
        "n_rows": fit.n_rows and int(fit.n_rows),
        "variables": fit.variables,
        "components": fit.components,
        "matrix": basis.centring.scaling.matrix,
        "solver": fit.solution.solver,
        "total_variance": float(basis.centring.total_variance),
        "eigenvalues": _listed(basis.values),
        "share": _listed(basis.shares),
        "cumulative_share": _listed(basis.cumulative_shares),
        "eigenvectors": _listed(basis.vectors),
        "loadings": _listed(basis.loadings),
        "notes": [
            {
                "code": note.code,
                "level": note.level,
                "message": note.message,
                "subjects": note.subjects,
                "remedies": as_data(for_this_command(note.remedies)),
            }
            for note in fit.notes
        ],
    }


def _rotation(rotation: Components) -> dict[str, Any]:
    return {
        "method": rotation.rotation,
        "components": rotation.names,
        "loadings": _listed(rotation.loadings),
        "structure": _listed(rotation.structure),
        "correlations": _listed(rotation.correlations),
        "variance": _listed(rotation.variances),
    }


def _scale(scale: Scale, names: Sequence[str]) -> dict[str, Any]:
    return {
        "items": [names[k] for k in scale.items],
        "reversed": [names[k] for k in scale.items[scale.reversed]],
        "alpha": scale.alpha if np.isfinite(scale.alpha) else None,
    }


def _listed(values: Floats) -> Any:
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return cells.tolist()
