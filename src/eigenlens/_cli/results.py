"""What ``analyze`` hands over: first the files, then the summary or JSON, then the notes."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._cli import terminal
from eigenlens._cli.options import Results
from eigenlens._cli.paths import MODEL, PAGE, TABLE, WORKBOOK, Output
from eigenlens._cli.scores import fitted_scores
from eigenlens._engine.rows import Floats
from eigenlens._files.writing import write_rows


def outputs_of(results: Results) -> Iterator[Output]:
    yield Output("--scores", results.scores, TABLE)
    yield Output("--tables", results.tables, WORKBOOK)
    yield Output("--save", results.save, MODEL)
    yield Output("--report", results.report, PAGE)


def deliver(result: Analysis, results: Results, command: Sequence[str]) -> None:
    rotation = None
    written = list(_write_files(result, rotation, results, command))
    try:
        if results.json:
            with terminal.writing_data():
                unicode = (sys.stdout.encoding or "").lower() == "utf-8"
                print(json.dumps(_as_json(result, rotation), ensure_ascii=not unicode, allow_nan=False))
        else:
            from eigenlens._cli.summary import summary

            terminal.write_styled(summary(result, rotation, terminal.width()))
    finally:
        terminal.show_notes(note for note in result.notes if note.level == "warning" or not results.json)
        for path in written:
            terminal.show_written(path)


def _write_files(result: Analysis, rotation: None, results: Results, command: Sequence[str]) -> Iterator[str]:
    if results.scores:
        write_rows(results.scores, fitted_scores(result, rotation))
        yield results.scores
    if results.save:
        result.save(results.save)
        yield results.save


def _as_json(result: Analysis, rotation: None) -> dict[str, Any]:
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
        "notes": [vars(note) for note in result.notes],
    }


def _listed(values: Floats) -> Any:
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return cells.tolist()
