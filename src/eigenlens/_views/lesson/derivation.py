"""The numbers that carry one variable, one component and perhaps one row through the derivation of PCA.

Where the rows are those of S, products with S are taken from the rows and not from the solver, so the
lesson shows that the two agree.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._stats.attention import shares_after
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._views.drawn.focus import Pair, Row, choose_row, plane_of
from eigenlens._views.lesson.row_sums import RowSums, sum_over_rows
from eigenlens._views.lesson.worked_sums import largest, tidy, written_terms


@dataclass(frozen=True)
class Derivation:
    """Fields carry the symbols of docs/mathematics.md, for the chosen k and j."""

    fit: Fit
    pair: Pair
    rows: RowSums | None
    """``None`` where the lesson has only S to go on."""
    shown: list[int]
    """The variables whose terms are written out."""
    columns: Floats
    """Their columns of S."""
    su: Floats
    """S u_j."""
    v: Floats
    """The direction at right angles to u_j toward which the reader turns the axis; zero if there is none."""
    sv: Floats
    sx: Floats
    """S x, for the chosen row; zero without one."""

    @classmethod
    def of(cls, fit: Fit, pair: Pair, label: object = None) -> Self:
        basis, spread = fit.basis, fit.basis.centring.spread
        u, v = basis.vectors[:, pair.j], _across(basis, pair)
        shown, row = largest(u, pair.k, written_terms(len(u))), _example_row(fit, pair, label)
        old_axes = np.equal.outer(np.arange(len(u)), shown)
        directions = np.column_stack([u, v, row.centred if row else 0 * u, old_axes])
        rows, products = sum_over_rows(fit, pair, row, directions) if row else (None, None)
        if row and not rows and label is not None:
            raise InputError(say("lesson.too_few_rows"), [without("row")])
        if products is None or (not fit.estimate.exact and fit.moments.full):
            products = times_matrix(fit, directions)
        su, sv, sx = products[:, :3].T
        columns = tidy(products[:, 3:], np.outer(spread, spread[shown]))
        columns[shown, range(len(shown))] = spread[shown] ** 2
        return cls(
            fit, pair, rows, shown, columns, tidy(su, spread * np.sqrt(basis.values[pair.j])), v, sv, sx
        )

    @property
    def basis(self) -> Basis:
        return self.fit.basis

    @property
    def p(self) -> int:
        return len(self.su)

    @property
    def from_matrix(self) -> bool:
        """Whether the worked numbers must come from S, since no rows give exactly that matrix."""
        return self.rows is None or not self.fit.estimate.exact

    @property
    def value(self) -> float:
        """λ_j."""
        return float(self.basis.values[self.pair.j])

    @property
    def variance(self) -> float:
        """s_kk."""
        return float(self.basis.centring.spread[self.pair.k] ** 2)

    @property
    def s(self) -> Floats:
        """Column k of S."""
        return self.columns[:, self.shown.index(self.pair.k)]

    @cached_property
    def u(self) -> Floats:
        """An entry is rounding only if its loading is: in mixed units a true one can be tiny."""
        return tidy(self.basis.vectors[:, self.pair.j], self.basis.centring.spread / np.sqrt(self.value))

    @property
    def entry(self) -> float:
        """u_kj."""
        return float(self.u[self.pair.k])

    @cached_property
    def entries(self) -> Floats:
        """The chosen variable's entry in every eigenvector."""
        return tidy(self.basis.vectors[self.pair.k], np.sqrt(self.variance) / np.sqrt(self.basis.values))

    @property
    def cubes_fit(self) -> bool:
        """Whether the eigenvalues' cubes are within the range of floating-point numbers."""
        return bool(self.value > 1e-100 and self.basis.centring.total_variance < 1e100)

    def shares_after(self, steps: int) -> Floats:
        """The kept components' shares after so many steps of attention."""
        return shares_after(self.fit.solution, steps)[: len(self.basis.values)]


def times_matrix(fit: Fit, directions: Floats) -> Floats:
    """S times these columns, without the rows unless nothing else gives S."""
    basis = fit.basis
    with np.errstate(over="ignore", invalid="ignore"):  # S x is of the order of the data cubed
        if not fit.moments.full and basis.residual.variance == 0:
            return (basis.vectors * basis.values) @ (basis.vectors.T @ directions)
        return fit.matrix() @ directions


def _example_row(fit: Fit, pair: Pair, label: object) -> Row | None:
    if fit.source is None and label is not None:
        raise InputError(say("lesson.no_rows", label=label), [without("row")])
    try:
        return choose_row(fit.rows(), fit.basis, pair, label)
    except NotApplicableError:  # there are no rows, or none without a gap
        return None


def _across(basis: Basis, pair: Pair) -> Floats:
    """The direction at right angles to u_j in the plane of u_j and f_k.

    X_C carries that plane to one that holds x̆_k and y_j, so all the angles among them can be drawn true.
    """
    plane = plane_of(basis, pair)
    cos, sin = basis.vectors[:, pair.j] @ plane
    return np.asarray(plane @ [-sin, cos])
