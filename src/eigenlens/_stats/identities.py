"""The identities of PCA, recomputed from the rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments, gather
from eigenlens._engine.parts import CompleteRows, Part, Rows
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import fit_of, new_rows
from eigenlens._fit.reading import reader_as_fitted
from eigenlens._options import as_list
from eigenlens._roles.row_labels import choose_rows
from eigenlens._rows.matching import matched_source
from eigenlens._rows.metadata import described
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError, NotApplicableError

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_MATRIX = 500
"""With more variables, S u is taken as two products with the rows and S is never formed."""
_BETWEEN_S_AND_ROWS = ("dual", "cross-covariance", "score-variance", "loading")


def verify(result: Analysis, data: Any = None) -> pd.DataFrame:
    """Check each identity of PCA on the rows, without trusting the solver.

    ====================  ==============================================================
    ``orthonormal``       UᵀU = I
    ``eigen``             S u_j = λ_j u_j
    ``length``            ‖x‖² = Σ y_j² + ‖residual‖², for each row
    ``dual``              X_Cᵀ y_j / (n − 1) = λ_j u_j
    ``cross-covariance``  Cov[x_k, y_j] = λ_j u_kj
    ``score-variance``    V[y_j] = λ_j, and different scores are uncorrelated
    ``loading``           corr(x_k, y_j) = √λ_j u_kj / √s_kk
    ``attention``         X_C S u_j = λ_j y_j
    ====================  ==============================================================

    ``error`` is the largest difference between the two sides, relative to the right side's largest
    entry, and ``holds`` says whether it is within the accuracy promise. With ``data``, the left sides
    come from those rows, so the identities fail unless they are the rows of the fit.

    S is the matrix that was analysed. One that was estimated across gaps is not quite that of the rows, so
    the four identities from ``dual`` to ``loading`` then hold only nearly. A polychoric matrix is not meant
    to be that of the rows, and those four are left out.

    >>> import eigenlens
    >>> bool(verify(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]))["holds"].all())
    True
    """
    import pandas as pd

    fit = fit_of(result, "verify")
    errors = pd.Series(errors_of(fit, None if data is None else _selected_alike(fit, data)), dtype=float)
    table = pd.DataFrame({"error": errors, "holds": errors <= fit.shape.tolerance})
    return table.rename_axis("identity")


def errors_of(fit: Fit, other_rows: Source | None = None) -> dict[str, float]:
    """The relative error of each identity that applies to the fit, on its own rows or on others.

    It is infinite if it cannot be computed.
    """
    if fit.estimate.latent and other_rows:
        raise NotApplicableError(say("stats.verify_polychoric"))
    analysed = fit.moments if fit.moments.full and not (fit.estimate.exact or other_rows) else None
    with np.errstate(all="ignore"):
        errors = _errors(fit.basis, other_rows or fit.rows(), analysed)
    return {
        name: np.inf if np.isnan(size) else size
        for name, size in errors.items()
        if not (fit.estimate.latent and name in _BETWEEN_S_AND_ROWS)
    }


def _selected_alike(fit: Fit, data: Any) -> Source:
    """Other rows, with the fit's own weights and rows left out."""
    if fit.source is None or fit.call is None:
        return new_rows(fit, data)
    arguments, selection = fit.call.options.given(), fit.source.selection
    given = {name: arguments.get(name) for name in ("labels", "metadata", "exclude_rows")}
    reader, labels = described(reader_as_fitted(fit, data), **given)
    labels = None if fit.source.reader.schema.named else labels
    matched = matched_source(reader, fit.naming, fit.recipe, labels, weighted=True)
    totals = [row.label for row in fit.roles.rows if row.role == "total"] if fit.roles else []
    set_aside = [label for note in fit.notes if note.code == "rows-set-aside" for label in note.subjects]
    source = choose_rows(
        matched.reader,
        matched.selection.columns,
        exclude=[*as_list(arguments.get("exclude_rows")), *totals],
        supplementary=[*as_list(arguments.get("supplementary_rows")), *set_aside],
        weights=selection.weights,
        strict=False,
    )
    alike = {
        name: getattr(selection, name) for name in ("sampling_factor", "gaps_are_zero", "recipe", "imputer")
    }
    return source.changed(beside=matched.selection.beside, **alike)


@dataclass(frozen=True)
class _Sums:
    """Weighted sums over the rows. z_j = y_j / √λ_j, so that no product overflows; z_0 = 1."""

    xz: Floats
    zz: Floats
    length_error: float
    longest: float

    def __add__(self, other: _Sums) -> _Sums:
        worst = max(self.length_error, other.length_error), max(self.longest, other.longest)
        return _Sums(self.xz + other.xz, self.zz + other.zz, *worst)


def _sums(part: Part, basis: Basis) -> _Sums:
    y, w = basis.scores(part.x), part.frequencies
    z = np.column_stack([np.ones(len(y)), y / np.sqrt(basis.values)])
    lengths, distances = basis.centring.squared_lengths(part.x), basis.squared_distances(part.x, y)
    mismatch = abs((y**2).sum(axis=1) + distances - lengths)
    weighted = z * w[:, None]
    xz = basis.centring.transposed_times(part.x, weighted)
    return _Sums(xz, z.T @ weighted, mismatch.max(initial=0), lengths.max(initial=0))


def _errors(basis: Basis, source: Source, analysed: Moments | None) -> dict[str, float]:
    """S is that of ``analysed``, or else of the rows."""
    u, centring = basis.vectors, basis.centring
    moments = gather(source, full=len(u) <= _LARGEST_MATRIX)
    if moments.rows < 2:
        raise InputError(say("fit.too_few_rows", n=moments.rows))
    rows = CompleteRows(source) if moments.dropped else source
    sums, n = rows.reduce(lambda part: _sums(part, basis), _Sums.__add__), moments.weight
    # From here on, in units in which λ₁ = 1.
    unit = np.sqrt(basis.values[0])
    values = basis.values / basis.values[0]
    roots, x_sum, z_sum = np.sqrt(values), sums.xz[:, 0] / unit, sums.zz[0, 1:]
    dual = sums.xz[:, 1:] / unit / (n - 1)
    cov_xz = dual - np.outer(x_sum, z_sum) / (n * (n - 1))
    cov_zz = (sums.zz[1:, 1:] - np.outer(z_sum, z_sum) / n) / (n - 1)
    spread = np.sqrt(moments.variances) * centring.gain / unit
    correlations = cov_xz / spread[:, None] / np.sqrt(cov_zz.diagonal())
    s_u = cov_xz * roots
    if (whole := analysed or moments).full:
        gain = centring.gain / unit
        s_u = (whole.scatter * gain * gain[:, None]) @ u / (whole.weight - 1)
    return {
        "orthonormal": _mismatch(u.T @ u, np.eye(len(values))),
        "eigen": _mismatch(s_u, u * values),
        "length": sums.length_error / sums.longest,
        "dual": _mismatch(dual * roots, u * values),
        "cross-covariance": _mismatch(cov_xz * roots, u * values),
        "score-variance": _mismatch(cov_zz * np.outer(roots, roots), np.diag(values)),
        "loading": _mismatch(correlations[centring.active], basis.loadings[centring.active]),
        "attention": _attention_mismatch(rows, basis, s_u, values),
    }


def _attention_mismatch(rows: Rows, basis: Basis, s_u: Floats, values: Floats) -> float:
    def largest(part: Part) -> Floats:
        left, right = basis.centring.times(part.x, s_u), basis.scores(part.x) * values
        return np.array([abs(each).max(initial=0) for each in (left - right, right)])

    difference, size = rows.reduce(largest, lambda a, b: np.maximum(a, b))
    return float(difference / size)


def _mismatch(left: Floats, right: Floats) -> float:
    return float(abs(left - right).max() / abs(right).max())
