"""Which rows stand out: Hotelling's T² within the plane of the components, and Q away from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, Matrix
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of, new_rows
from eigenlens._fit.row_facts import distance_facts
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.fingerprint import guarded
from eigenlens._rows.labelled import as_text, cached_table
from eigenlens._rows.source import Source
from eigenlens._stats.components import keeping
from eigenlens._stats.outlying.limits import Limits, fitted_limits, matched_limits, new_limits
from eigenlens._text import say
from eigenlens._text.arguments import fraction
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.remedies import Remedy

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 10


@dataclass(frozen=True)
class Monitor:
    """Judges rows a chunk at a time. It holds no rows, so it can be sent to a Dask worker."""

    basis: Basis
    limits: Limits
    new_limits: Limits
    """For the rows among a fit's own that took no part in it: supplementary, or of weight 0."""

    @classmethod
    def of(cls, fit: Fit, level: float = 0.99, *, fitted: bool) -> Self:
        fit.require(say("stats.judging"), "n_rows")
        basis = fit.basis
        n, k = basis.weight, len(basis.values)
        if n <= k + 1 and (fitted or n <= k or k < basis.centring.active.sum()):
            why = say("stats.outliers_need_rows" if k > 1 else "stats.outliers_need_three", n=n, k=k)
            raise NotApplicableError(why, _keeping_fewer(fit))
        is_discrete = fit.estimate.latent or categories_of(fit.recipe)
        facts = distance_facts(fit) if is_discrete or not fitted or _has_rows_outside(fit) else {}
        own, left_out = (
            matched_limits(basis, facts.get(name), level) for name in ("own_distances", "distances")
        )
        if own and fit.estimate.latent:
            return cls(basis, own, own)
        for note in fit.notes:
            if note.code == "not-positive-definite" and not basis.residual.variance:
                why = say("stats.outliers_after_repair", k=k)
                raise NotApplicableError(why, _keeping_fewer(fit) + note.remedies)
        by_formula = new_limits(basis, level)
        for_new = by_formula.at_least(left_out).at_least(own)
        if not fitted:
            return cls(basis, for_new, for_new)
        if (key := ("fitted_limits", k, level)) not in fit.memo:
            fit.memo[key] = fitted_limits(basis, level)
        limits = fit.memo[key]
        if fit.method.weights == "sampling":
            # Sampling weights average under 1, so a row pulls the fit less, and its limits move that far
            # towards those of a new row. In a wide table the few heavy rows take up the axes, so all the way.
            slack = 1 - n / basis.n_rows if len(basis.vectors) < n or n > 0.9 * basis.n_rows else 1
            limits = Limits(*(a + slack * (b - a) for a, b in zip(limits, by_formula, strict=True)))
        return cls(basis, limits.at_least(own), for_new)

    def measure(self, chunk: Chunk) -> tuple[Floats, Floats, Floats]:
        """Rows × (T², Q): the distances, each row's limits, and their ratios. Over 1 is flagged."""
        distances = np.column_stack(self.distances(chunk.x))
        limits = np.where(chunk.frequencies[:, None] > 0, self.limits, self.new_limits)
        with np.errstate(over="ignore"):
            return distances, limits, distances / np.where(limits > 0, limits, np.inf)

    def distances(self, x: Matrix) -> tuple[Floats, Floats]:
        """T² and Q."""
        basis = self.basis
        with np.errstate(over="ignore"):
            scores = basis.scores(x)
            t2 = ((scores / np.sqrt(basis.values)) ** 2).sum(axis=1)
            if self._spans_all:
                return t2, np.where(np.isnan(t2), np.nan, 0)
            return t2, basis.squared_distances(x, scores)

    def t2_parts(self, x: Matrix) -> Floats:
        """(Σ_j u_kj y_j / √λ_j)², which is never negative and sums to T² over the variables."""
        basis = self.basis
        return np.asarray(((basis.scores(x) / np.sqrt(basis.values)) @ basis.vectors.T) ** 2)

    def q_parts(self, x: Matrix) -> Floats:
        """(x_k − Σ_j u_kj y_j)²."""
        residuals = self.basis.centring.apply(x) - self.basis.scores(x) @ self.basis.vectors.T
        return np.asarray((residuals * (not self._spans_all)) ** 2)

    @property
    def _spans_all(self) -> bool:
        """Then Q is 0 by definition, and computing it would give only rounding."""
        return bool(len(self.basis.values) == self.basis.centring.active.sum())


def _keeping_fewer(fit: Fit) -> tuple[Remedy, ...]:
    k = len(fit.components)
    return keeping(fit, min(k - 1, 2)) + keeping(fit, "auto") if k > 1 else ()


def _has_rows_outside(fit: Fit) -> bool:
    """Whether some of its table's rows may have taken no part in it."""
    has_supplementary = fit.source is not None and len(fit.source.selection.supplementary) > 0
    return has_supplementary or fit.method.robust or fit.method.weights is not None


@dataclass(frozen=True, eq=False, repr=False)
class Outliers:
    """Each row's T² and Q, their limits, and the variables that they come from."""

    _monitor: Monitor
    _level: float
    _variables: Sequence[Any]
    _table: Any
    _rows: Callable[[], Source]
    """The rows again, once they are seen to be unchanged."""

    @cached_table
    def table(self) -> pd.DataFrame:
        """``t2``, ``q``, and ``flagged`` where either is past its limit. Lazy for Dask input.

        A row with a gap was not judged, so all three are blank.
        """
        return self._table  # type: ignore[no-any-return]

    @property
    def t2_limit(self) -> float:
        """The T² that a share 1 − ``level`` of ordinary rows exceed."""
        return self._monitor.limits.t2

    @property
    def q_limit(self) -> float:
        """The Q that a share 1 − ``level`` of ordinary rows exceed; 0 if every component is kept."""
        return self._monitor.limits.q

    @cached_table
    def t2_contributions(self) -> pd.DataFrame:
        """(Σ_j u_kj y_j / √λ_j)², rows × variables. A row sums to its T²."""
        return self._by_variable(self._monitor.t2_parts)

    @cached_table
    def q_contributions(self) -> pd.DataFrame:
        """(x_k − Σ_j u_kj y_j)², rows × variables. A row sums to its Q."""
        return self._by_variable(self._monitor.q_parts)

    def _by_variable(self, parts: Callable[[Matrix], Floats]) -> pd.DataFrame:
        table: pd.DataFrame = self._rows().tabulate(lambda chunk: parts(chunk.x), self._variables)
        return table

    def __repr__(self) -> str:
        limits, table = self._monitor.limits, self._table
        lines: list[str] = [say("stats.limits", level=100 * self._level, t2=limits.t2, q=limits.q)]
        if hasattr(table, "compute"):
            return lines[0]
        flagged = table.loc[table["flagged"], ["t2", "q"]]
        lines.append(say("stats.flagged", count=len(flagged), n=table["t2"].count()))
        if blank := int(table["t2"].isna().sum()):
            lines.append(say("stats.not_judged", n=blank))
        if (((table["t2"] > limits.t2) | (table["q"] > limits.q)) != table["flagged"]).any():
            new = self._monitor.new_limits
            lines.append(say("stats.supplementary_limits", t2=new.t2, q=new.q))
        if len(flagged):
            excess = (flagged.to_numpy() / [limits.t2, limits.q or np.inf]).max(axis=1)
            lines.append(as_text(flagged.iloc[np.argsort(-excess, kind="stable")], most=_SHOWN))
        return "\n".join(lines)


def outliers(result_or_model: Model, data: Any = None, *, level: float = 0.99) -> Outliers:
    """Judge the rows of a fit, or new rows in ``data``, by T² = Σ_j y_j² / λ_j and Q = ‖x − Σ_j y_j u_j‖².

    A large T² is an extreme row of the usual kind; a large Q is a row that breaks the usual pattern.
    Each limit is passed by a share 1 − ``level`` of normal rows. The limits for new rows are the wider,
    and supplementary rows are judged by those. With few rows and many columns they are widened to what
    rows left out of the fit in turn have shown. A saved model is enough to judge new rows.

    The result has ``table`` (``t2``, ``q``, ``flagged``), ``t2_limit``, ``q_limit``, and
    ``t2_contributions`` and ``q_contributions``, which split each statistic over the variables.

    >>> import eigenlens
    >>> result = eigenlens.pca([[i, i + (-1) ** i] for i in range(30)], 1)
    >>> outliers(result, [[15, 15], [60, 60], [10, 20]]).table["flagged"].tolist()
    [False, True, True]
    """
    fit, level = fit_of(result_or_model, "outliers"), fraction("level", level)
    if data is None and fit.source is None:
        raise InputError(say("stats.outliers_need_data"))
    if data is None:
        rows: Callable[[], Source] = fit.rows
        monitor, source = Monitor.of(fit, level, fitted=True), rows()
    else:
        monitor, source = Monitor.of(fit, level, fitted=False), new_rows(fit, data)
        # A monitoring loop refills its buffer, and the contributions must not then describe other rows.
        rows = guarded(source, fit.basis, "stats.rows_changed")

    def judged(chunk: Chunk) -> Floats:
        distances, _, ratios = monitor.measure(chunk)
        flagged = np.where(np.isnan(distances[:, 0]), np.nan, ratios.max(axis=1) > 1)
        return np.column_stack([distances, flagged])

    blankable: dict[str, Any] = {"flagged": "boolean"}
    table = source.tabulate(judged, ["t2", "q", "flagged"], dtypes=blankable)
    return Outliers(monitor, level, fit.variables, table, rows)
