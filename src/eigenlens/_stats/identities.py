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
from eigenlens._read.containers.readers import reader_for
from eigenlens._roles.row_labels import choose_rows
from eigenlens._rows.matching import matched_source
from eigenlens._rows.metadata import described
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_MATRIX = 500
"""With more variables, S u is taken as two products with the rows and S is never formed."""


def verify(result: Analysis, data: Any = None) -> pd.DataFrame:
    """Check each identity of PCA on the rows, without trusting the solver.

    ====================  ==============================================================
    ``orthonormal``       UᵀU = I
    ``eigen``             S u_j = λ_j u_j
    ``length``            ‖x‖² = Σ y_j² + ‖residual‖², and Σ λ_j + residual variance = trace S
    ``dual``              X_Cᵀ y_j / (n − 1) = λ_j u_j
    ``cross-covariance``  Cov[x_k, y_j] = λ_j u_kj
    ``score-variance``    V[y_j] = λ_j, and different scores are uncorrelated
    ``loading``           corr(x_k, y_j) = √λ_j u_kj / √s_kk
    ``attention``         X_C S u_j = λ_j y_j
    ====================  ==============================================================

    ``error`` is the largest difference between the two sides, relative to the right side's largest
    entry, and ``holds`` says whether it is within the accuracy promise. With ``data``, the left sides
    come from those rows, so the identities fail unless they are the rows of the fit.

    >>> import eigenlens
    >>> bool(verify(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]))["holds"].all())
    True
    """
    import pandas as pd

    fit = fit_of(result, "verify")
    source = fit.rows() if data is None else _selected_alike(fit, data)
    errors = pd.Series(identity_errors(fit.basis, source), dtype=float)
    table = pd.DataFrame({"error": errors, "holds": errors <= fit.shape.tolerance})
    return table.rename_axis("identity")


def identity_errors(basis: Basis, source: Source) -> dict[str, float]:
    """Each identity's relative error on these rows. It is infinite if it cannot be computed."""
    with np.errstate(all="ignore"):
        return {name: np.inf if np.isnan(size) else size for name, size in _errors(basis, source).items()}


def _selected_alike(fit: Fit, data: Any) -> Source:
    """Other rows, with the fit's own weights and rows left out."""
    if fit.source is None or fit.call is None:
        return new_rows(fit, data)
    arguments, selection = fit.call.options.given(), fit.source.selection
    given = {name: arguments.get(name) for name in ("labels", "metadata", "exclude_rows")}
    reader, labels = described(reader_for(data), **given)
    labels = None if fit.source.reader.schema.named else labels
    matched = matched_source(reader, fit.naming, fit.preparation, labels, weighted=True)
    gone, aside = arguments.get("exclude_rows"), arguments.get("supplementary_rows")
    source = choose_rows(
        matched.reader,
        matched.selection.columns,
        exclude=gone,
        supplementary=aside,
        weights=selection.weights,
        strict=False,
    )
    return source.changed(preparation=fit.preparation, per=matched.selection.per, imputer=selection.imputer)


@dataclass(frozen=True)
class _Sums:
    """Weighted sums over the rows. z_j = y_j / √λ_j, so that no product overflows; z_0 = 1."""

    xz: Floats
    zz: Floats
    residual: float
    length_error: float
    longest: float

    def __add__(self, other: _Sums) -> _Sums:
        worst = max(self.length_error, other.length_error), max(self.longest, other.longest)
        return _Sums(self.xz + other.xz, self.zz + other.zz, self.residual + other.residual, *worst)


def _sums(part: Part, basis: Basis) -> _Sums:
    y, w = basis.scores(part.x), part.frequencies
    z = np.column_stack([np.ones(len(y)), y / np.sqrt(basis.values)])
    lengths, distances = basis.centring.squared_lengths(part.x), basis.squared_distances(part.x, y)
    mismatch = abs((y**2).sum(axis=1) + distances - lengths)
    weighted = z * w[:, None]
    residual = float(w @ (distances / basis.centring.total_variance))
    xz = basis.centring.transposed_times(part.x, weighted)
    return _Sums(xz, z.T @ weighted, residual, mismatch.max(initial=0), lengths.max(initial=0))


def _errors(basis: Basis, source: Source) -> dict[str, float]:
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
    inside = float(basis.shares @ cov_zz.diagonal())
    s_u = _matrix_times(moments, centring.gain / unit, u) if moments.full else cov_xz * roots
    return {
        "orthonormal": _mismatch(u.T @ u, np.eye(len(values))),
        "eigen": _mismatch(s_u, u * values),
        "length": max(sums.length_error / sums.longest, abs(inside + sums.residual / (n - 1) - 1)),
        "dual": _mismatch(dual * roots, u * values),
        "cross-covariance": _mismatch(cov_xz * roots, u * values),
        "score-variance": _mismatch(cov_zz * np.outer(roots, roots), np.diag(values)),
        "loading": _mismatch(correlations[centring.active], basis.loadings[centring.active]),
        "attention": _attention_mismatch(rows, basis, s_u, values),
    }


def _matrix_times(moments: Moments, gain: Floats, u: Floats) -> Floats:
    return np.asarray((moments.scatter * gain * gain[:, None]) @ u / (moments.weight - 1))


def _attention_mismatch(rows: Rows, basis: Basis, s_u: Floats, values: Floats) -> float:
    def largest(part: Part) -> Floats:
        right = basis.scores(part.x) * values
        return np.array(
            [abs(basis.centring.times(part.x, s_u) - right).max(initial=0), abs(right).max(initial=0)]
        )

    difference, size = rows.reduce(largest, lambda a, b: np.maximum(a, b))
    return float(difference / size)


def _mismatch(left: Floats, right: Floats) -> float:
    return float(abs(left - right).max() / abs(right).max())
