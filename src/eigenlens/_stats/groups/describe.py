"""Which categories differ on which component, and by how much, as FactoMineR's ``dimdesc`` tells."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from eigenlens._rows.chunks import Chunk
from eigenlens._rows.group_sums import GroupSums
from eigenlens._rows.labelled import as_text, cached_table, frame
from eigenlens._stats.components import Components
from eigenlens._stats.groups.anova import GroupTests, group_tests
from eigenlens._stats.groups.grouping import Grouping, cells_of, groupings_by, request_for
from eigenlens._stats.rotation.rotate import components_of
from eigenlens._text import numbers, say
from eigenlens._text.arguments import fraction
from eigenlens._text.numbers import fixed

if TYPE_CHECKING:
    import pandas as pd

_MOST_SENTENCES = 8
_SLIGHT = 0.01
"""With enough rows any two groups differ. Under this η², it is of no use in reading a component."""


class _Test(NamedTuple):
    p_value: float
    eta2: float
    column: str
    component: int


@dataclass(frozen=True, eq=False)
class Description:
    components: list[str]
    columns: Mapping[str, GroupTests]
    level: float

    def differences(self) -> list[_Test]:
        """The tests that hold up among all those made, by Holm's method, the largest η² first."""
        tests = sorted(self._tests)
        passes = [test.p_value * (len(tests) - place) <= 1 - self.level for place, test in enumerate(tests)]
        return sorted(tests[: [*passes, False].index(False)], key=lambda test: -test.eta2)

    def sentences(self) -> Iterator[str]:
        """The findings in plain words, and last what the number of tests means for them."""
        differences = self.differences()
        shown = [each for each in differences if each.eta2 >= _SLIGHT]
        for p_value, eta2, column, j in shown[:_MOST_SENTENCES]:
            ends = {"high": self.columns[column].farthest(j, 1), "low": self.columns[column].farthest(j, -1)}
            sizes = {"eta2": eta2, "p_value": f"p {numbers.p_value(p_value)}"}
            yield say("groups.differ", column=column, component=self.components[j], **sizes, **ends)
        if more := shown[_MOST_SENTENCES:]:
            yield say("groups.more", n=len(more))
        untested = [name for name, tests in self.columns.items() if np.isnan(tests.p_value).all()]
        told = {*untested, *(each.column for each in shown)}
        slight = list(dict.fromkeys(each.column for each in differences if each.column not in told))
        alike = [name for name in self.columns if name not in told and name not in slight]
        for key, columns in ("slight", slight), ("alike", alike), ("untested", untested):
            if columns:
                yield say(f"groups.{key}", columns=columns, share=_SLIGHT)
        if len(self._tests) > 1:
            yield say("groups.many_tests", n=len(self._tests), alpha=1 - self.level, share=_SLIGHT)

    @property
    def _tests(self) -> list[_Test]:
        """Those that could be made."""
        return [
            _Test(p_value, tests.eta2[j], column, j)
            for column, tests in self.columns.items()
            for j, p_value in enumerate(tests.p_value)
            if not np.isnan(p_value)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """What ``describe`` returns."""

    _found: Description

    @cached_table
    def tests(self) -> pd.DataFrame:
        """By column and component: ``eta2``, ``f`` and ``p_value``."""
        import pandas as pd

        columns, components = self._found.columns, self._found.components
        index = pd.MultiIndex.from_product([[*columns], components], names=["column", "component"])
        cells = np.hstack([[each.eta2, each.f, each.p_value] for each in columns.values()])
        return frame(cells.T, index, ["eta2", "f", "p_value"])

    @cached_table
    def categories(self) -> pd.DataFrame:
        """By column, category and component: ``n``, ``mean``, ``lower``, ``upper`` and ``v_test``."""
        import pandas as pd

        columns, components = self._found.columns, self._found.components
        k, tests = len(components), columns.values()
        keys = [(column, name) for column, each in columns.items() for name in each.categories]
        levels = [np.fromiter((key[i] for key in keys), object, len(keys)).repeat(k) for i in (0, 1)]
        # Levels in their own order keep the index sorted for pandas, which otherwise warns on look-ups.
        codes, names = zip(*map(pd.factorize, [*levels, np.tile(components, len(keys))]), strict=True)
        index = pd.MultiIndex(list(names), list(codes), names=["column", "category", "component"])
        cells = {"n": np.concatenate([each.n.repeat(k) for each in tests])}
        for name in "mean", "lower", "upper", "v_test":
            cells[name] = np.concatenate([getattr(each, name).ravel() for each in tests])
        return pd.DataFrame(cells, index)

    def __repr__(self) -> str:
        tables = []
        for column, each in self._found.columns.items():
            cells = [
                [fixed(eta2, 3), fixed(f, 2) or "∞", numbers.p_value(p).lstrip("= ")] if p >= 0 else ["–"] * 3
                for eta2, f, p in zip(each.eta2, each.f, each.p_value, strict=True)
            ]
            table = frame(np.array(cells), self._found.components, ["η²", "F", "p"])
            tables.append(f"{say('groups.title', column=column)}\n{as_text(table)}")
        return "\n\n".join([*tables, "\n".join(self._found.sentences())])


def describe(result: Any, by: Any = None, *, level: float = 0.95) -> GroupComparison:
    """Test whether categories differ in their scores on each component of a result or a rotation.

    ``by`` names columns of the table, or gives one value per row; by default it is the supplementary
    categories. Only the fitted rows count, with their weights. A row without a category is left out.

    ``tests`` has a one-way analysis of variance for each column and component: ``eta2``, ``f`` and
    ``p_value``. ``categories`` has each category's ``n`` and ``mean`` score, Student's interval from its
    own spread (``lower``, ``upper``), and ``v_test``: the mean's distance from that of all rows, in
    standard errors. The printout names the differences that hold up among all these tests.

    >>> import eigenlens
    >>> result = eigenlens.pca([[1, 2], [2, 1], [2, 2], [7, 8], [8, 7], [8, 8]], 1)
    >>> describe(result, list("aaabbb")).tests["eta2"].round(3).tolist()
    [0.994]
    """
    components, level = components_of(result, "describe"), fraction("level", level)
    return GroupComparison(describe_groups(components, groupings_by(components.fit, by), level))


def describe_groups(components: Components, groupings: list[Grouping], level: float = 0.95) -> Description:
    """In one pass over the rows."""
    source, basis = components.fit.rows(), components.basis
    sampling = components.fit.method.weights == "sampling"

    def look(chunk: Chunk) -> list[GroupSums]:
        fitted = chunk.fitted
        scores, weights = basis.scores(chunk.x)[fitted], chunk.frequencies[fitted]
        return [
            GroupSums.of(cells[fitted], scores, weights, sampling=sampling)
            for cells in cells_of(groupings, chunk)
        ]

    sums = source.combine(look, lambda a, b: list(map(add, a, b)), request_for(groupings))
    tests = {
        grouping.title: group_tests(each.in_order(), level)
        for grouping, each in zip(groupings, sums, strict=True)
    }
    return Description(components.names, tests, level)
