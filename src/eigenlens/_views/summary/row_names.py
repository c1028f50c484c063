"""How a sentence refers to rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from numbers import Integral
from typing import Self

from eigenlens._read.tabular import lines_of
from eigenlens._rows.chunks import BlankLabel
from eigenlens._rows.source import Source
from eigenlens._text import Message, say
from eigenlens._text.notes import Note

_MOST_LISTED = 8


@dataclass(frozen=True)
class RowNames:
    """A row without a label is also given by its line in the file, since people count from 1."""

    source: Source | None
    numbered: bool
    """Whether the rows are called by their positions from 0, as they are by a frame's own index too."""
    _found: dict[int, int] = field(default_factory=dict)
    """The lines by position. Finding one may take a pass over the file."""

    @classmethod
    def of(cls, source: Source | None) -> Self:
        if source is None or source.label_name is not None:
            return cls(source, numbered=False)
        index = source.reader.ends((), (), 1).index
        is_plain = index is not None and getattr(index, "name", None) is None and len(index) > 0
        return cls(source, index is None or (is_plain and isinstance(index[0], Integral) and index[0] == 0))

    def each(self, labels: Sequence[str], positions: Sequence[int] = (), *, quoted: bool = True) -> list[str]:
        """``positions`` are among the input's rows. Labels that came from ``labels_at`` need none."""
        lines = self.lines(labels, positions)
        return [_named(label, line, quoted=quoted) for label, line in zip(labels, lines, strict=True)]

    def listed(self, labels: Sequence[str], positions: Sequence[int] = (), most: int = _MOST_LISTED) -> str:
        items, rest = self._leading(labels, positions, most)
        names = say("common.comma").join(items)
        return say("common.and_more", items=names, n=len(rest)) if rest else names

    def placed(self, note: Note) -> Note:
        """The note on the rows set aside gets their lines. Any other stays as it is."""
        if note.code != "rows-set-aside" or not isinstance(message := note.message, Message):
            return note
        items, rest = self._leading(note.subjects, (), _MOST_LISTED)
        return replace(note, message=Message(message.key, {**message.values, "labels": [*items, *rest]}))

    def _leading(
        self, labels: Sequence[str], positions: Sequence[int], most: int
    ) -> tuple[list[str], Sequence[str]]:
        """The first ``most`` rows or ranges, and the labels that are left over."""
        runs = self._runs(labels)[:most]
        ends = [i for run in runs for i in (run[0], run[-1])]
        lines = self.lines([labels[i] for i in ends], positions and [positions[i] for i in ends])
        items = []
        for run, first, last in zip(runs, lines[::2], lines[1::2], strict=True):
            if len(run) == 1:
                items.append(_named(labels[run[0]], first))
            else:
                rows = say("summary.from_to", first=labels[run[0]], last=labels[run[-1]])
                items.append(say("findings.lines", rows=rows, first=first, last=last) if first else rows)
        return items, labels[sum(map(len, runs)) :]

    def lines(self, labels: Sequence[str], positions: Sequence[int] = ()) -> list[int | None]:
        """The line of each row that has no label, where the input has lines."""
        if self.source is None:
            return [None] * len(labels)
        wanted = {}
        for i, label in enumerate(labels):
            if positions and (self.numbered or not label.strip()):
                wanted[i] = positions[i]
            elif self.numbered and label.isdecimal():
                wanted[i] = int(label)
            elif isinstance(label, BlankLabel):
                wanted[i] = int(self.source.selection.in_input(label.place))
        if new := [position for position in wanted.values() if position not in self._found]:
            self._found.update(zip(new, lines_of(self.source.reader, new) or (), strict=False))
        return [self._found.get(wanted.get(i, -1)) for i in range(len(labels))]

    def _runs(self, labels: Sequence[str]) -> list[list[int]]:
        """The places in ``labels``, with runs of three or more numbered rows taken together."""
        if not (self.numbered and all(map(str.isdecimal, labels))):
            return [[i] for i in range(len(labels))]
        runs = [list(run) for _, run in groupby(range(len(labels)), lambda i: int(labels[i]) - i)]
        return [part for run in runs for part in ([run] if len(run) > 2 else [[i] for i in run])]


def _named(label: str, line: int | None, *, quoted: bool = True) -> str:
    name = say("summary.quoted", name=label) if quoted else label
    name = name if label.strip() else say("report.unnamed")
    return name if line is None else say("findings.line", row=name, line=line)
