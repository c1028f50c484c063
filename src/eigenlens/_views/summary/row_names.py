"""How a sentence refers to rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from numbers import Integral
from typing import Self

import numpy as np

from eigenlens._read.tabular import lines_of
from eigenlens._rows.source import Source
from eigenlens._stats.outlying.standouts import Standout
from eigenlens._text import say


@dataclass(frozen=True)
class RowNames:
    """A row without a label is also given by its line in the file, since people count from 1."""

    source: Source | None
    numbered: bool
    """Whether the rows are called by their positions from 0, as they are by a frame's own index too."""

    @classmethod
    def of(cls, source: Source | None) -> Self:
        if source is None or source.label_name is not None:
            return cls(source, numbered=False)
        index = source.reader.ends((), (), 1).index
        is_plain = index is not None and getattr(index, "name", None) is None and len(index) > 0
        return cls(source, index is None or (is_plain and isinstance(index[0], Integral) and index[0] == 0))

    def lines(self, labels: Sequence[str], positions: Sequence[int] | None = None) -> list[int | None]:
        """For each row that its label does not tell. ``positions`` are among the input's rows."""
        if self.numbered and positions is None and all(map(str.isdecimal, labels)):
            positions = [int(label) for label in labels]
        wanted = {
            i: position
            for i, position in enumerate(positions or ())
            if self.numbered or not labels[i].strip()
        }
        lines = lines_of(self.source.reader, list(wanted.values())) if self.source and wanted else None
        found = dict(zip(wanted, lines or (), strict=False))
        return [found.get(i) for i in range(len(labels))]

    def each(
        self, labels: Sequence[str], positions: Sequence[int] | None = None, *, quoted: bool = True
    ) -> list[str]:
        lines = self.lines(labels, positions)
        return [_placed(label, line, quoted=quoted) for label, line in zip(labels, lines, strict=True)]

    def of_standouts(self, rows: Sequence[Standout], *, quoted: bool = True) -> list[str]:
        return self.at([row.label for row in rows], [row.position for row in rows], quoted=quoted)

    def at(self, labels: Sequence[str], positions: Sequence[int], *, quoted: bool = True) -> list[str]:
        """These positions are counted among the rows that were not excluded, and are unknown on Dask."""
        places = np.array(positions)
        if self.source is None or (places < 0).any():
            return self.each(labels, quoted=quoted)
        excluded = self.source.selection.excluded
        skipped = np.searchsorted(excluded - np.arange(len(excluded)), places, "right")
        return self.each(labels, (places + skipped).tolist(), quoted=quoted)

    def listed(self, labels: Sequence[str], positions: Sequence[int] | None = None, most: int = 8) -> str:
        """Numbered rows that follow each other are given as a range, which counts as one of the ``most``."""
        runs = self._runs(labels)
        ends = [i for run in runs[:most] for i in (run[0], run[-1])]
        places = positions and [positions[i] for i in ends]
        texts, lines = [labels[i] for i in ends], self.lines([labels[i] for i in ends], places)
        items = []
        for first, last, start, stop in zip(texts[::2], texts[1::2], lines[::2], lines[1::2], strict=True):
            if first == last:
                items.append(_placed(first, start))
            else:
                span = say("summary.from_to", first=first, last=last)
                items.append(say("findings.lines", rows=span, first=start, last=stop) if start else span)
        names, rest = say("common.comma").join(items), sum(map(len, runs[most:]))
        return say("common.and_more", items=names, n=rest) if rest else names

    def _runs(self, labels: Sequence[str]) -> list[list[int]]:
        """The places in ``labels``, with three or more rows that follow each other taken together."""
        if not (self.numbered and all(map(str.isdecimal, labels))):
            return [[i] for i in range(len(labels))]
        runs = [list(run) for _, run in groupby(range(len(labels)), lambda i: int(labels[i]) - i)]
        return [part for run in runs for part in ([run] if len(run) > 2 else [[i] for i in run])]


def _placed(label: str, line: int | None, *, quoted: bool = True) -> str:
    name = say("summary.quoted", name=label) if quoted else label
    name = name if label.strip() else say("report.unnamed")
    return name if line is None else say("findings.line", row=name, line=line)
