"""Whether the variables have enough in common for components to summarise them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.centring import storage_noise
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import fit_of
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.labelled import as_text, cached_table, series
from eigenlens._stats.latent import efficiency
from eigenlens._text import numbers, say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError, NotApplicableError

if TYPE_CHECKING:
    import pandas as pd

_VERDICTS = ((0.8, "good"), (0.6, "fair"), (0.5, "weak"))


@dataclass(frozen=True, eq=False, repr=False)
class Adequacy:
    """The Kaiser–Meyer–Olkin measure and Bartlett's test of sphericity."""

    kmo: float
    chi2: float
    df: int
    p_value: float
    _msa: Floats
    _variables: Sequence[Any]

    @cached_table
    def msa(self) -> pd.Series[float]:
        """The KMO measure of each variable by itself; blank for a constant one."""
        return series(self._msa, self._variables, "msa")

    def __repr__(self) -> str:
        kmo = say("stats.kmo", kmo=self.kmo, verdict=kmo_verdict(self.kmo))
        bartlett = say("stats.bartlett", chi2=self.chi2, df=self.df, p=numbers.p_value(self.p_value))
        return f"{kmo}\n{bartlett}\n\n{say('stats.msa')}\n{as_text(self.msa.sort_values().rename('MSA'))}"


def msa_of(found: Adequacy) -> Floats:
    """``found.msa`` without its labels, which would cost a report the import of pandas."""
    return found._msa  # noqa: SLF001


def kmo_verdict(kmo: float) -> str:
    return say("stats.verdict." + next((word for least, word in _VERDICTS if kmo >= least), "poor"))


def adequacy(result: Analysis) -> Adequacy:
    """KMO and Bartlett's test, from the correlation matrix R of the non-constant variables.

    KMO = Σ r² / (Σ r² + Σ a²) over the pairs of variables, where a is their partial correlation given all
    the others. Bartlett's χ² = −(n − 1 − (2p + 5) / 6) ln |R|, on p (p − 1) / 2 degrees of freedom, tests
    whether the variables are unrelated. The result has ``kmo``, ``msa``, ``chi2``, ``df`` and ``p_value``.

    >>> import eigenlens
    >>> found = adequacy(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]))
    >>> round(found.kmo, 3), round(found.chi2, 3), found.df
    (0.5, 1.532, 1)
    """
    return measure_adequacy(fit_of(result, "adequacy"))


def measure_adequacy(fit: Fit) -> Adequacy:
    from scipy.special import chdtrc

    fit.require(say("stats.adequacy"), "n_rows")
    if categories_of(fit.recipe):
        raise NotApplicableError(say("stats.adequacy_of_categories"))
    active = fit.basis.centring.active
    n, p = fit.moments.rows_per_pair, int(active.sum())
    if p < 2:
        raise InputError(say("stats.adequacy_needs_two"))
    if (fewest := min(fit.basis.n_rows, n)) <= p:
        raise InputError(say("stats.adequacy_needs_rows", n=int(fewest), p=p))
    correlations, values, vectors = _decomposed(fit)
    inverse = (vectors / values) @ vectors.T
    partials = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    plain, partial = (((matrix * (1 - np.eye(p))) ** 2).sum(axis=0) for matrix in (correlations, partials))
    # As the correlations vanish they come to equal the partial ones, so 0 / 0 is one half.
    plain, partial = plain + 1e-24, partial + 1e-24
    msa = np.full(len(active), np.nan)
    msa[active] = plain / (plain + partial)
    chi2 = max(0.0, -(n * efficiency(fit) - 1 - (2 * p + 5) / 6) * float(np.log(values).sum()))
    df = p * (p - 1) // 2
    kmo = float(plain.sum() / (plain + partial).sum())
    return Adequacy(kmo, chi2, df, float(chdtrc(df, chi2)), msa, fit.variables)


def _decomposed(fit: Fit) -> tuple[Floats, Floats, Floats]:
    """R with its eigenpairs, if it can be inverted."""
    centring, moments = fit.basis.centring, fit.moments
    active, spread = centring.active, centring.spread[centring.active]
    correlations = fit.matrix()[np.ix_(active, active)] / spread / spread[:, None]
    values, vectors = np.linalg.eigh(correlations)
    rounding = (moments.rounding[active] / (moments.weight - 1) / centring.std[active] ** 2).max()
    stored = storage_noise(centring.mean, centring.std, fit.shape)[active] / centring.std[active]
    if values[0] <= 8 * (rounding + 100 * EPS * values[-1]) + ((stored * vectors[:, 0]) ** 2).sum():
        if note := next((note for note in fit.notes if note.code == "not-positive-definite"), None):
            raise InputError(say("stats.singular_indefinite"), note.remedies)
        if fit.recipe.reads_whole_rows:
            raise InputError(say("stats.singular_prepared"))
        involved = abs(vectors[:, 0]) > 0.01 * abs(vectors[:, 0]).max()
        names = [str(fit.variables[k]) for k in np.flatnonzero(active)[involved]]
        raise InputError(say("stats.singular", columns=names), [excluding(names[-1:])])
    return correlations, values, vectors
