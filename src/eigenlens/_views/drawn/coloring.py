from eigenlens._stats.groups.grouping import Grouping  # TRANSITIONAL

Coloring = Grouping
