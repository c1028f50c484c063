"""What is said about new rows that pass a control limit: how many, which, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._views.score_tables import NamedColumns

_MOST_NAMED = 10


@dataclass(frozen=True)
class _Alarm:
    label: str
    statistic: str
    """``t2`` or ``q``, whichever is further past its limit."""
    times: float
    """The statistic over its limit."""
    cause: str


class Alarms:
    """Judges new rows, and remembers the worst of them however many go by."""

    def __init__(self, fit: Fit, level: float) -> None:
        from eigenlens._stats.outlying.outliers import Monitor

        self.judge = Monitor.of(fit, level, fitted=False).judge
        self._level = level
        self._n_judged = self._n_flagged = 0
        self._worst: list[_Alarm] = []

    def record(self, columns: NamedColumns) -> None:
        """``columns`` are the rows' labels first, and those of ``judge`` among the others."""
        labels, t2, q = next(iter(columns.values())), columns["t2"], columns["q"]
        with np.errstate(divide="ignore", invalid="ignore"):
            by_t2, by_q = (
                t2 / columns["t2_limit"],
                np.where(columns["q_limit"] > 0, q / columns["q_limit"], 0),
            )
        times = np.fmax(by_t2, by_q)
        flagged = np.flatnonzero(np.ma.filled(columns["flagged"], False) == 1)
        self._n_judged += int(np.count_nonzero(~np.isnan(t2)))
        self._n_flagged += len(flagged)
        for row in flagged[np.argsort(-times[flagged], kind="stable")[:_MOST_NAMED]]:
            statistic = "q" if by_q[row] > by_t2[row] else "t2"
            self._worst.append(
                _Alarm(str(labels[row]), statistic, float(times[row]), str(columns["cause"][row]))
            )
        self._worst = sorted(self._worst, key=lambda alarm: -alarm.times)[:_MOST_NAMED]

    def notes(self) -> Iterator[Note]:
        counts = {"n": self._n_judged, "level": 100 * self._level}
        if not self._n_flagged:
            yield Note("alarms", "info", say("scoring.no_alarm", **counts))
            return
        labels = tuple(alarm.label for alarm in self._worst)
        yield Note("alarms", "warning", say("scoring.alarms", flagged=self._n_flagged, **counts), labels)
        for alarm in self._worst:
            why = say(f"scoring.why.{alarm.statistic}", row=alarm.label, times=alarm.times, cause=alarm.cause)
            yield Note("alarm", "warning", why, (alarm.label,))
        if others := self._n_flagged - len(self._worst):
            yield Note("alarm", "warning", say("scoring.other_alarms", n=others))
