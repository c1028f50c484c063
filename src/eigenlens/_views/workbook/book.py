"""The workbook of ``--tables``."""

from eigenlens._run.outcome import Outcome
from eigenlens._views.summary.summary import Summary
from eigenlens._views.workbook.sheets import sheets
from eigenlens._write.tables import write_workbook


def write_book(path: str, outcome: Outcome, summary: Summary) -> None:
    write_workbook(path, sheets(outcome, summary), outcome.fit.inputs)
