"""Some rows of a table as curves, before and after their preparation."""

from typing import NamedTuple

from eigenlens._engine.matrices import Floats, dense
from eigenlens._rows.sampling import sample_rows
from eigenlens._rows.source import Source

_MOST_CELLS = 10**5


class Curves(NamedTuple):
    typed: Floats
    """Rows × the analysed variables, as the table has them."""
    prepared: Floats


def curves(source: Source, limit: int = 60) -> Curves:
    """Of all the fitted rows, or of ``limit`` drawn at random. Every variable must be a column of numbers."""
    limit, recipe = min(limit, max(_MOST_CELLS // len(source.names), 10)), source.selection.recipe
    # Rows are drawn by their positions, so both samples hold the same ones.
    typed, prepared = (sample_rows(each, limit, with_gaps=True).x for each in (source.as_typed(), source))
    return Curves(dense(typed[:, list(recipe.origins)] if recipe else typed), dense(prepared))
