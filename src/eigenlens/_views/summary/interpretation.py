"""One set of components, rotated or not, with what is said of each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import add
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._fit.model import Model
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.chunks import Request, labels_at
from eigenlens._rows.supplementary import correlations_with_scores
from eigenlens._stats.components import Components, sorted_for_print
from eigenlens._stats.outlying.standouts import extreme_rows
from eigenlens._views.drawn.overview import category_means
from eigenlens._views.summary.meaning import Meaning, meaning_of
from eigenlens._views.summary.salience import telling_variables

if TYPE_CHECKING:
    import pandas as pd

MOST_DESCRIBED = 12
_MOST_LISTED_ROWS = 100


@dataclass(frozen=True)
class ScoreTable:
    """Rows × components. A row outside the fit has no contribution."""

    labels: list[str]
    scores: Floats
    contributions: Floats
    cos2: Floats | None
    """Rotated axes are not at right angles among the variables, so they have none."""


@dataclass(frozen=True, eq=False)
class Interpretation:
    """It covers the leading components only, however many there are."""

    components: Components

    @cached_property
    def names(self) -> list[str]:
        return self.components.names[:MOST_DESCRIBED]

    @cached_property
    def loadings(self) -> Floats:
        return self.components.loadings[:, :MOST_DESCRIBED]

    @cached_property
    def meanings(self) -> list[Meaning]:
        return [meaning_of(self.components, j) for j in range(len(self.names))]

    @cached_property
    def most_correlated(self) -> tuple[str, str, float] | None:
        """After an oblique rotation, the two components that are most alike, and their correlation."""
        if not self.components.oblique:
            return None
        phi = self.components.correlations
        i, j = max(combinations(range(len(self.names)), 2), key=lambda pair: abs(phi[pair]))
        return self.names[i], self.names[j], float(phi[i, j])

    @cached_property
    def scoring(self) -> Basis:
        """Its ``scores`` are those of these components, and its ``values`` their variances."""
        return self.components.basis.first(MOST_DESCRIBED)

    @cached_property
    def extremes(self) -> list[tuple[str, str]]:
        """For each component, the labels of the rows that score highest and lowest."""
        return extreme_rows(self.components.fit.rows(), self.scoring)

    @cached_property
    def supplementary(self) -> pd.DataFrame | None:
        """The correlations of the numeric supplementary columns with the scores, if there are such."""
        fit = self.components.fit
        if not fit.has_supplementary_columns:
            return None
        found = correlations_with_scores(fit.rows(), self.scoring).set_axis(self.names, axis=1)
        return found if len(found) else None

    @cached_property
    def squared_loadings(self) -> pd.DataFrame | None:
        """Where categories were fitted: how much of each component goes with each column of the table."""
        fit = self.components.fit
        is_mixed = bool(categories_of(fit.recipe)) and not self.components.rotation
        return Model(fit).squared_loadings.iloc[:, :MOST_DESCRIBED] if is_mixed else None

    @cached_property
    def category_means(self) -> dict[str, Floats]:
        """The mean scores of each fitted category."""
        categories = categories_of(self.components.fit.recipe)
        means = category_means(self.components)[:, :MOST_DESCRIBED] if categories else ()
        return dict(zip(categories, means, strict=True))

    @cached_property
    def scores(self) -> ScoreTable | None:
        """Those of a table so small that a reader can look a row up."""
        fit, basis = self.components.fit, self.scoring
        if fit.source is None or fit.basis.n_rows > _MOST_LISTED_ROWS or fit.shape.n > 2 * _MOST_LISTED_ROWS:
            return None
        chunks = fit.rows().combine(lambda chunk: [chunk], add, Request(labels=True, placed=True))
        scores = np.vstack([basis.scores(chunk.x) for chunk in chunks])
        lengths = np.concatenate([basis.centring.squared_lengths(chunk.x) for chunk in chunks])
        weights = np.concatenate([chunk.frequencies for chunk in chunks])
        labels = np.concatenate([labels_at(chunk, np.arange(len(chunk))) for chunk in chunks])
        scored = ~np.isnan(scores[:, 0])
        if not scored.any():
            return None
        contributions = weights[:, None] * (scores / np.sqrt(basis.values)) ** 2
        cos2 = scores**2 / np.where(lengths > 0, lengths, np.nan)[:, None]
        return ScoreTable(
            labels[scored].tolist(),
            scores[scored],
            contributions[scored] / (basis.weight - 1),
            None if self.components.rotation else cos2[scored],
        )

    def table_rows(self, limit: int, named: Iterable[int] = ()) -> NDArray[np.int64]:
        """The variables for a table, with all that the meanings name. A rotation's are sorted for print."""
        own = [k for meaning in self.meanings for k in meaning.variables]
        rows = telling_variables(self.loadings, limit, [*own, *named])
        return rows[sorted_for_print(self.components.loadings[rows])[0]] if self.components.rotation else rows
