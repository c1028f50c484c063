"""The groups that a summary compares: the supplementary categories, and those of the colours."""

from dataclasses import dataclass
from typing import Self

from eigenlens._fit.fit import Fit
from eigenlens._stats.components import Components
from eigenlens._stats.groups.describe import Description, describe_groups
from eigenlens._stats.groups.grouping import Grouping, groupings_to_test


@dataclass(frozen=True, eq=False)
class ComparedGroups:
    groupings: list[Grouping]
    warnings: list[str]
    """That the column which colours the rows is also analysed, if it is."""

    @classmethod
    def of(cls, fit: Fit, color: object) -> Self:
        """A colour that cannot be used is refused here."""
        return cls(*groupings_to_test(fit, color))

    def describe(self, components: Components) -> Description | None:
        return describe_groups(components, self.groupings) if self.groupings else None
