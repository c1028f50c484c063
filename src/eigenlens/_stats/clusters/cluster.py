"""``cluster`` and its result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._fit.model import new_rows
from eigenlens._rows.labelled import as_text, cached_table, frame
from eigenlens._rows.source import Source
from eigenlens._stats.clusters.clustering import Clustering, clustered
from eigenlens._stats.rotation.rotate import components_of
from eigenlens._text import say
from eigenlens._text.arguments import whole_number
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """Groups of similar rows, numbered from 1 for the largest."""

    _found: Clustering

    @property
    def n_clusters(self) -> int:
        """The number that was given, or else the most groups that are really apart: 1 for one cloud."""
        return self._found.n_clusters

    @property
    def reason(self) -> str:
        """Why there are so many. For a given number, whether they are apart or only slices of one cloud."""
        return self._found.reason

    @cached_table
    def labels(self) -> pd.Series[int]:
        """Each row's cluster, in the order of the scores. It is blank for a row without scores."""
        return self._labels_of(self._found.components.fit.rows())

    @cached_table
    def sizes(self) -> pd.Series[Any]:
        """The fitted rows in each cluster, counted with their weights."""
        import pandas as pd

        sizes = self._found.sizes
        return pd.Series(sizes if (sizes % 1).any() else sizes.astype(int), self._index, name="size")

    @cached_table
    def centres(self) -> pd.DataFrame:
        """Each cluster's mean scores."""
        return frame(self._found.centres, self._index, self._found.components.names)

    @cached_table
    def typical(self) -> pd.Series[Any]:
        """For each cluster, a list of the labels of the five rows nearest to its centre."""
        import pandas as pd

        return pd.Series(list(map(list, self._found.typical)), self._index, object, "typical")

    @cached_table
    def profile(self) -> pd.DataFrame:
        """By cluster and variable: its ``mean``, the ``overall`` mean, and their ``difference``.

        The means are in the variable's units, as ``inverse_transform`` gives them, and the difference is in
        its standard deviations. There is no p-value, since the groups were made to differ.
        """
        import pandas as pd

        found = self._found
        variables = pd.Index(list(found.components.fit.variables), tupleize_cols=False)
        # Levels in their own order keep the index sorted for pandas, which otherwise warns on look-ups.
        codes: Any = np.indices(found.means.shape).reshape(2, -1)
        levels: Any = [self._index, variables]
        index = pd.MultiIndex(levels, list(codes), names=["cluster", "variable"])
        cells = np.broadcast_arrays(found.means, found.overall, found.differences)
        return frame(np.reshape(cells, (3, -1)).T, index, ["mean", "overall", "difference"])

    def predict(self, data: Any, *, missing: str = "blank") -> pd.Series[int]:
        """The clusters of new rows, which are matched and prepared as by the model's ``transform``."""
        return self._labels_of(new_rows(self._found.components.fit, data, missing=missing))

    def __repr__(self) -> str:
        import pandas as pd

        found = self._found
        if found.n_clusters == 1:
            return str(found.reason)
        table = pd.concat([self.sizes.rename(say("clusters.rows")), self.centres], axis=1)
        differences = frame(found.differences.T, found.components.fit.variables, list(self._index))
        titled = ("clusters.centres", table), ("clusters.differences", differences)
        return "\n\n".join([found.reason, *(f"{say(key)}\n{as_text(each, most=20)}" for key, each in titled)])

    @property
    def _index(self) -> pd.Index[int]:
        import pandas as pd

        return pd.RangeIndex(1, self.n_clusters + 1, name="cluster")

    def _labels_of(self, source: Source) -> pd.Series[int]:
        import pandas as pd

        numbers = self._found.numbers
        blankable: dict[str, Any] = {"cluster": "Int64"}
        # pandas converts floats to nullable integers a cell at a time, so a blank goes through as 0.
        table = source.tabulate(
            lambda chunk: np.fmax(numbers(chunk), 0).astype(int)[:, None], ["cluster"], dtypes=blankable
        )
        labels: pd.Series[int] = table["cluster"].replace(0, pd.NA)
        return labels


def cluster(result: Any, n_clusters: int | None = None, *, seed: int = 0) -> Clusters:
    """Group the rows of a result or a rotation by their scores: Ward's tree, then k-means from its cut.

    Without ``n_clusters`` it finds the most groups that are really apart, which is 1 for a single cloud.
    With a number, ``reason`` says whether those groups are apart or only slices. The centres of a long table
    come from a sample of its rows, which ``seed`` draws; every row is then given to the nearest.

    The result has ``labels``, ``sizes``, ``centres``, ``typical`` rows, a ``profile`` in the variables' own
    units, and ``predict`` for new rows.

    >>> import eigenlens
    >>> result = eigenlens.pca([[1, 2], [2, 1], [2, 2], [1, 1], [7, 8], [8, 7], [8, 8]], 1)
    >>> cluster(result, 2).labels.tolist()
    [1, 1, 1, 1, 2, 2, 2]
    """
    components, seed = components_of(result, "cluster"), whole_number("seed", seed, least=0)
    return Clusters(clustered(components, n_clusters, seed))


def clustering_of(clusters: object, function: str = "") -> Clustering:
    """The plain data behind a result of ``cluster`` that was passed to ``function``."""
    if isinstance(clusters, Clusters):
        return clusters._found  # noqa: SLF001
    raise InputError(say("clusters.needs_clusters", function=function, kind=type(clusters).__name__))
