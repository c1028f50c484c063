"""All the cells of a text file or a sheet, before anything is known of their layout."""

from dataclasses import dataclass

from eigenlens._read.layout.cell_rows import CellRows, Integers


@dataclass(frozen=True)
class WholeTable:
    rows: CellRows
    where: str
    facts: tuple[str, ...]
    """What the format adds to the note on how the file was read."""
    separator: str | None = None
    """``None`` for a sheet."""
    decimal: str | None = None
    """The decimal mark, if it is known already."""
    turned_from: Integers | None = None
    """If the cells have been turned: for each column, the line of the file that it was."""
    labelled: bool = False
    """Whether the first column is known to name the rows, even if it holds numbers."""
    sheet: str | None = None
