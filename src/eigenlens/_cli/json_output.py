"""The object that ``--json`` prints. Programs rely on its keys, so none is ever renamed or removed."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._cli import terminal
from eigenlens._engine.matrices import Floats

if TYPE_CHECKING:
    from eigenlens._stats.rotate import Rotation


def print_json(result: Analysis, rotation: Rotation | None) -> None:
    content = _analysis(result) | ({"rotation": _rotation(rotation)} if rotation else {})
    with terminal.writing_data():
        text = json.dumps(content, ensure_ascii=False, allow_nan=False)
        # JSON's own escapes keep the names intact on a terminal that lacks a character, or would obey it.
        unsafe = sys.stdout.isatty() and not (text.isprintable() and terminal.as_shown(text) == text)
        print(json.dumps(content) if unsafe else text)


def _analysis(result: Analysis) -> dict[str, Any]:
    basis = result._basis
    return {
        "n_rows": int(result.n_rows),
        "variables": result.variables,
        "components": result._components,
        "matrix": "correlation" if basis.centring.scaled else "covariance",
        "solver": result.solver,
        "total_variance": float(result.total_variance),
        "eigenvalues": _listed(basis.values),
        "share": _listed(basis.shares),
        "cumulative_share": _listed(basis.cumulative_shares),
        "eigenvectors": _listed(basis.vectors),
        "loadings": _listed(basis.loadings),
        "notes": [
            {"code": note.code, "level": note.level, "message": note.message, "subjects": note.subjects}
            for note in result.notes
        ],
    }


def _rotation(rotation: Rotation) -> dict[str, Any]:
    return {
        "method": rotation._method,
        "components": rotation._names,
        "loadings": _listed(rotation._pattern),
        "structure": _listed(rotation._structure),
        "correlations": _listed(rotation._phi),
        "variance": _listed(rotation._variance),
    }


def _listed(values: Floats) -> Any:
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return cells.tolist()
