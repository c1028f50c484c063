"""What is said about new rows that pass a control limit: how many, which, and why."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenlens._engine.matrices import spans
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, labels_at
from eigenlens._rows.sampling import lowest
from eigenlens._rows.source import Source
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._views.score_tables import NamedColumns
from eigenlens._views.summary.row_names import RowNames

_MOST_NAMED = 10
_BLOCK_CELLS = 2**20


class _Alarm(NamedTuple):
    times: float
    """The statistic over its limit."""
    position: int
    label: str
    statistic: str
    """``t2`` or ``q``, whichever is further past its limit."""
    cause: str


class Alarms:
    """Judges new rows, on any thread, and remembers the worst of them however many go by."""

    def __init__(self, fit: Fit, level: float) -> None:
        self._monitor, self._names, self._level = Monitor.of(fit, level, fitted=False), fit.names, level
        self._n_judged = self._n_flagged = 0
        self._worst: list[_Alarm] = []
        self._lock = threading.Lock()

    def judge(self, chunk: Chunk) -> NamedColumns:
        """``t2``, ``q``, ``flagged``, ``t2_limit``, ``q_limit`` and ``cause``, as columns for a file.

        A row without scores has blank distances, and ``flagged`` is masked there. ``cause`` names the
        variable that contributes most to the statistic that is further past its limit.
        """
        distances, limits, ratios = self._monitor.measure(chunk)
        times, further, is_blank = ratios.max(axis=1), ratios.argmax(axis=1), np.isnan(distances[:, 0])
        flagged, causes = times > 1, np.full(len(chunk), None)
        for statistic, parts in enumerate((self._monitor.t2_parts, self._monitor.q_parts)):
            rows = np.flatnonzero(flagged & (further == statistic))
            for span in spans(len(rows), max(_BLOCK_CELLS // len(self._names), 1)):
                with np.errstate(over="ignore"):
                    causes[rows[span]] = [self._names[k] for k in parts(chunk.x[rows[span]]).argmax(axis=1)]
        worst = lowest(-times, _MOST_NAMED, flagged)
        alarms = [
            _Alarm(times[i], chunk.start + i, label, "q" if further[i] else "t2", causes[i])
            for i, label in zip(worst, labels_at(chunk, worst), strict=True)
        ]
        with self._lock:
            self._n_judged += int((~is_blank).sum())
            self._n_flagged += int(flagged.sum())
            self._worst = sorted(self._worst + alarms, key=lambda a: (-a.times, a.position))[:_MOST_NAMED]
        return {
            "t2": distances[:, 0],
            "q": distances[:, 1],
            "flagged": np.ma.array(flagged, mask=is_blank),
            "t2_limit": limits[:, 0],
            "q_limit": limits[:, 1],
            "cause": causes,
        }

    def notes(self, source: Source | None) -> Iterator[Note]:
        """``source`` holds the rows that were judged. It tells the lines of those without a label."""
        counts = {"n": self._n_judged, "level": 100 * self._level}
        if not self._n_flagged:
            yield Note("alarms", "info", say("scoring.no_alarm", **counts))
            return
        labels = tuple(alarm.label for alarm in self._worst)
        yield Note("alarms", "warning", say("scoring.alarms", flagged=self._n_flagged, **counts), labels)
        for alarm, name in zip(self._worst, RowNames.of(source).each(labels), strict=True):
            why = say(f"scoring.why.{alarm.statistic}", row=name, times=alarm.times, cause=alarm.cause)
            yield Note("alarm", "warning", why, (alarm.label,))
        if others := self._n_flagged - len(self._worst):
            yield Note("alarm", "warning", say("scoring.other_alarms", n=others))
