"""Turning the kept components within their own space, so that each variable loads on few of them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.signs import conventional_signs
from eigenlens._engine.threads import single_threaded_blas
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of, new_rows
from eigenlens._fit.stored import Turn
from eigenlens._options import as_list
from eigenlens._rows.labelled import as_text, cached_table, frame, series
from eigenlens._rows.scoring import score_table
from eigenlens._rows.source import Source
from eigenlens._rows.supplementary import correlations_with_scores
from eigenlens._stats.components import HIDDEN_BELOW, Components, keeping, sorted_for_print
from eigenlens._stats.rotation import simple_structure
from eigenlens._stats.rotation.scales import Scales, scoring_of
from eigenlens._text import say
from eigenlens._text.arguments import one_of, yes_or_no
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.progress import task
from eigenlens._text.remedies import Remedy

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("varimax", "promax", "oblimin")
_MOST_COMPONENTS, _QUICK_WORK = 100, 5e6
"""Past both, a rotation takes minutes: each of its hundreds of sweeps costs p k²."""


@dataclass(frozen=True, eq=False, repr=False)
class Rotation:
    """Rotated components, ``RC1``, ``RC2``, …, in order of the variance that they carry."""

    _components: Components

    @cached_table
    def loadings(self) -> pd.DataFrame:
        """The pattern L: the weights that rebuild each standardised variable from the rotated scores."""
        return frame(self._components.loadings, self._components.fit.variables, self._components.names)

    @cached_table
    def structure(self) -> pd.DataFrame:
        """L Φ: each variable's correlation with the rotated scores. After varimax it is the pattern."""
        return frame(self._components.structure, self._components.fit.variables, self._components.names)

    @cached_table
    def correlations(self) -> pd.DataFrame:
        """Φ: the correlations among the rotated scores."""
        return frame(self._components.correlations, self._components.names, self._components.names)

    @cached_table
    def scores(self) -> pd.DataFrame:
        """Each row's position on the rotated components, with unit variance."""
        return self._scores_of(self._components.fit.rows())

    @cached_table
    def variance(self) -> pd.Series[float]:
        """diag(Φ LᵀL), in standardised variables. It sums to the sum of the communalities."""
        return series(self._components.variances, self._components.names, "variance")

    @cached_table
    def supplementary_loadings(self) -> pd.DataFrame:
        """The correlation of each numeric supplementary column with each rotated component's scores."""
        found = self._components
        return correlations_with_scores(found.fit.rows(), found.basis).set_axis(found.names, axis=1)

    def flip(self, *components: str | int) -> Rotation:
        """A new rotation in which these components (``"RC2"`` or ``2``) point the other way."""
        return Rotation(self._components.flipped(each for given in components for each in as_list(given)))

    def scales(self) -> Scales:
        """The scales of a questionnaire: their ``items``, Cronbach's ``alpha``, and each row's ``scores``."""
        return Scales(scoring_of(self._components))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model with this rotation, for ``eigenlens.load``. No row or row label goes into the file.

        The command ``transform`` then gives the rotated scores too, and ``rotate`` gives this rotation again.
        """
        Model(self._components.stored).save(path)

    def transform(self, data: Any, *, missing: str = "blank") -> pd.DataFrame:
        """The rotated scores of new rows, which are matched and prepared as by the model's ``transform``."""
        return self._scores_of(new_rows(self._components.fit, data, missing=missing))

    def table(self, hide: float = HIDDEN_BELOW) -> pd.DataFrame:
        """The pattern as papers print it, with a last column ``communality``.

        The variables are sorted by component and size, and weights smaller than ``hide`` are blank.
        """
        if isinstance(hide, bool) or not isinstance(hide, Real) or not 0 <= float(hide) <= 1:
            raise InputError(say("stats.hide_range", value=hide))
        found = self._components
        order, shown = sorted_for_print(found.loadings, hide)
        cells = np.column_stack([np.where(shown, found.loadings, np.nan), found.communalities])
        return frame(cells, found.fit.variables, [*found.names, "communality"]).iloc[order]

    def __repr__(self) -> str:
        found = self._components
        totals = np.array([found.variances, found.shares, found.shares.cumsum()])
        rows = [say(f"stats.rotated_row.{row}") for row in ("variance", "share", "cumulative")]
        pattern = self.table().rename(columns={"communality": say("stats.communality")})
        method = say(f"stats.method.{found.rotation}")

        def block(key: str, table: pd.DataFrame) -> str:
            return f"{say(f'stats.{key}', method=method)}\n{as_text(table, most=60, widest=13)}"

        first = block("pattern" if found.oblique else "rotated_loadings", pattern)
        variance = block("rotated_variance", frame(totals, rows, found.names))
        text = f"{first}\n{say('stats.hidden', hide=HIDDEN_BELOW)}\n\n{variance}"
        return f"{text}\n\n{block('rotated_correlations', self.correlations)}" if found.oblique else text

    def _scores_of(self, source: Source) -> pd.DataFrame:
        table: pd.DataFrame = score_table(source, self._components.basis.projection(), self._components.names)
        return table


def rotate(result: Model, method: str = "varimax", *, normalize: bool = True) -> Rotation:
    """Rotate the kept components' loadings A to the pattern L = A T⁻ᵀ, which is easier to read.

    ``"varimax"`` keeps the components uncorrelated; ``"promax"`` (power 4) and ``"oblimin"`` (γ = 0) let
    them correlate. ``normalize`` gives every variable the same say, whatever its communality (Kaiser); for
    promax it affects only the varimax step. The communalities do not change.

    The result has ``loadings`` (the pattern), ``structure``, ``correlations``, ``scores`` and ``variance``,
    ``supplementary_loadings``, ``table`` for print, ``scales`` for a questionnaire, ``transform`` for new
    rows, ``flip`` and ``save``.

    >>> import eigenlens
    >>> rotate(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).loadings.round(3)
          RC1    RC2
    x1  0.894  0.447
    x2  0.447  0.894
    """
    fit, method = fit_of(result, "rotate"), one_of("method", method, METHODS)
    return Rotation(rotated(fit, method, normalize=yes_or_no("normalize", normalize)))


def components_of(result: object, function: str = "", *, as_stored: bool = False) -> Components:
    """Those of a rotation, a result or a model that was passed to ``function``.

    ``as_stored`` takes a loaded model for the rotation that was saved with it, if there is one.
    """
    if isinstance(result, Rotation):
        return result._components  # noqa: SLF001
    return (Components.as_stored if as_stored else Components.of)(fit_of(result, function))


def rotated(fit: Fit, method: str, *, normalize: bool = True) -> Components:
    basis = fit.basis
    if fit.rotation and (fit.rotation.method, fit.rotation.normalized) == (method, normalize):
        return Components.as_stored(fit)
    p, k = basis.vectors.shape
    if k < 2:
        raise InputError(say("stats.rotate_needs_two"), _keeping_two(fit))
    if k > _MOST_COMPONENTS and p * k * k > _QUICK_WORK:
        raise InputError(say("stats.rotate_fewer", k=k, most=_MOST_COMPONENTS), keeping(fit, "auto"))
    # Starting from the conventional signs makes the answer the same for a flipped result.
    signs, active = conventional_signs(basis.vectors), basis.centring.active
    try:
        with task(say("stats.rotating")), single_threaded_blas():
            turn = signs[:, None] * _turn(basis.loadings[active] * signs, method, normalize)
        weights = np.linalg.inv(turn).T / np.sqrt(basis.values)[:, None]
        found = Components.turned(fit, Turn(method, normalize, weights))
    except (simple_structure.NotSettledError, np.linalg.LinAlgError):
        fewer = keeping(fit, k - 1) if k > 2 else ()
        raise InputError(say("stats.not_settled", method=method, k=k), keeping(fit, "auto") + fewer) from None
    pattern = found.loadings[active]
    # Between equal variances, the component of the earlier variable comes first.
    order = np.lexsort((abs(pattern).argmax(axis=0), -found.variances.round(9)))
    return found.rearranged(conventional_signs(pattern / np.linalg.norm(pattern, axis=0)), order.tolist())


def nothing_to_rotate(fit: Fit) -> Note | None:
    """Why a run goes on without its rotation: it left the count to the recommendation, and that is one."""
    if fit.method.counted_by != "recommendation" or len(fit.components) > 1:
        return None
    return Note("not-rotated", "warning", say("stats.one_recommended"), remedies=_keeping_two(fit))


def _keeping_two(fit: Fit) -> tuple[Remedy, ...]:
    return keeping(fit, 2) if fit.basis.residual.variance else ()


def _turn(loadings: Floats, method: str, normalize: bool) -> Floats:
    normalized = simple_structure.unit_rows(loadings) if normalize else loadings
    turn = simple_structure.varimax(normalized)
    if method == "promax":
        return turn @ simple_structure.promax(loadings @ turn)
    return turn @ simple_structure.oblimin(normalized @ turn) if method == "oblimin" else turn
