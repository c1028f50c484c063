"""The components that a table or figure shows: a fit's own, or rotated ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit, position_among
from eigenlens._fit.stored import Turn
from eigenlens._rows.labelled import component_names
from eigenlens._text import say
from eigenlens._text.remedies import Remedy, remedy

HIDDEN_BELOW = 0.3


@dataclass(frozen=True, eq=False)
class Components:
    fit: Fit
    loadings: Floats
    """Variables × components. After a rotation this is the pattern L, by which the components are read."""
    weights: Floats
    """The scores shown are the fit's own, Y, times this."""
    correlations: Floats
    """Φ, among the scores."""
    rotation: str | None = None
    """The method, if they are rotated."""
    normalized: bool = True
    """Whether the rotation used Kaiser's normalisation."""

    @classmethod
    def of(cls, fit: Fit) -> "Components":
        """The unrotated ones."""
        identity = np.eye(len(fit.basis.values))
        return cls(fit, fit.basis.loadings, identity, identity)

    @classmethod
    def turned(cls, fit: Fit, turn: Turn) -> "Components":
        """The rotated ones."""
        # The columns of ``axes`` are the rotated axes, of unit length, among the standardised components.
        axes = turn.weights * np.sqrt(fit.basis.values)[:, None]
        phi = np.zeros(axes.shape) if turn.method == "varimax" else axes.T @ axes
        np.fill_diagonal(phi, 1)
        pattern = fit.basis.loadings @ np.linalg.inv(axes).T
        return cls(fit, pattern, turn.weights, phi, turn.method, turn.normalized)

    @classmethod
    def as_stored(cls, fit: Fit) -> "Components":
        """Rotated, if the fit stores a rotation. ``fit.cluster_centres`` lie among their scores."""
        return cls.turned(fit, fit.rotation) if fit.rotation else cls.of(fit)

    @property
    def stored(self) -> Fit:
        """The fit with just this rotation, for a model file."""
        turn = Turn(self.rotation, self.normalized, self.weights) if self.rotation else None
        return replace(self.fit, rotation=turn, cluster_centres=None)

    @cached_property
    def basis(self) -> Basis:
        """A basis whose ``scores`` are these. It holds no rows, so it can be sent to a Dask worker."""
        return replace(self.fit.basis, vectors=self.directions, values=self.score_variances)

    @property
    def names(self) -> list[str]:
        return component_names(len(self.weights), "RC" if self.rotation else "PC")

    @property
    def oblique(self) -> bool:
        return self.rotation not in (None, "varimax")

    @property
    def loading_kind(self) -> str:
        """What ``loadings`` are: weights, or the correlations of latent or of observed variables."""
        return "pattern" if self.oblique else "latent" if self.fit.estimate.latent else "loading"

    @property
    def structure(self) -> Floats:
        """L Φ: each variable's correlation with the scores. Unless they are oblique, it is ``loadings``."""
        return self.loadings @ self.correlations if self.oblique else self.loadings

    @property
    def directions(self) -> Floats:
        """Variables × components: the scores are X_C times this."""
        return self.fit.basis.vectors @ self.weights if self.rotation else self.fit.basis.vectors

    @property
    def score_variances(self) -> Floats:
        return np.ones(len(self.weights)) if self.rotation else self.fit.basis.values

    @property
    def variances(self) -> Floats:
        """What each carries: λ, or after a rotation diag(Φ LᵀL), which is in standardised variables."""
        if not self.rotation:
            return self.fit.basis.values
        return np.asarray(np.nansum(self.loadings * self.structure, axis=0))

    @property
    def shares(self) -> Floats:
        """``variances`` as shares of all the variance, which after a rotation is the standardised one."""
        basis = self.fit.basis
        return self.variances / int(basis.centring.active.sum()) if self.rotation else basis.shares

    @property
    def communalities(self) -> Floats:
        """The share of each variable's variance that the components carry. No rotation changes it."""
        return np.asarray((self.fit.basis.loadings**2).sum(axis=1))

    def flipped(self, components: Iterable[object]) -> "Components":
        """With these rotated components pointing the other way."""
        signs = np.ones(len(self.weights))
        signs[[self.position(each) for each in components]] = -1
        return self.rearranged(signs, range(len(signs)))

    def rearranged(self, signs: Floats, order: Sequence[int]) -> "Components":
        """These rotated components, times ``signs`` and then put in this order."""
        return self.turned(
            self.fit, Turn(str(self.rotation), self.normalized, (self.weights * signs)[:, order])
        )

    def position(self, component: object) -> int:
        """From 0, of a component given as ``"RC2"`` or ``2``."""
        return position_among(self.names, component)


def keeping(fit: Fit, count: int | Literal["auto"]) -> tuple[Remedy, ...]:
    """The remedy that keeps this many components, where that can be asked for and was not already."""
    if count == "auto" and (fit.method.counted_by == "recommendation" or fit.n_rows is None):
        return ()
    label = say("stats.remedy.auto" if count == "auto" else "stats.remedy.keep", k=count)
    return (remedy(label, unset=["variance"] if fit.method.variance else [], n_components=count),)


def sorted_for_print(
    loadings: Floats, hide: float = HIDDEN_BELOW
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The variables' order as papers print them, and which cells of ``loadings`` are large enough to show.

    Each variable stands under the component on which it weighs most, the heaviest first. Constant
    variables come last.
    """
    sizes = np.nan_to_num(abs(loadings))
    homes = np.where(np.isnan(loadings).all(axis=1), loadings.shape[1], sizes.argmax(axis=1))
    return np.lexsort((-sizes.max(axis=1).round(12), homes)), abs(loadings) >= hide
