"""The count of the cells that lie below a detection limit."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from eigenlens._read.tabular import Reader
from eigenlens._read.text.number_parsing import BELOW_LIMIT
from eigenlens._text import say
from eigenlens._text.notes import Note


def limits_note(reader: Reader, fraction: float) -> Iterator[Note]:
    """Counting takes a pass over each file, whose columns may differ from the others'."""
    counts: Counter[str] = Counter()
    for part in getattr(reader, "readers", [reader]):
        names = part.schema.names
        columns = [k for k, kind in enumerate(part.schema.types) if kind is not None]
        for batch in () if part.schema.is_array or part.schema.entries else part.batches((), columns):
            for column, cells in zip(columns, batch.texts, strict=True):
                texts = pl.Series([cell for cell in cells if isinstance(cell, str)], dtype=pl.String)
                # A unit may follow the limit.
                counts[names[column]] += int(texts.str.contains(BELOW_LIMIT.replace("$", "")).sum())
    if counts := +counts:
        listed = [say("files.read.count", column=name, n=n) for name, n in counts.items()]
        message = say("files.read.limits", n=counts.total(), fraction=fraction, counts=listed)
        yield Note("below-limit", "warning", message, tuple(counts))
