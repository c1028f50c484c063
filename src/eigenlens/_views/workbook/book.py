"""The workbook of ``--tables``: the findings and charts, and then a sheet for each table."""

from collections.abc import Iterator
from typing import Literal

from eigenlens._run.outcome import Outcome
from eigenlens._text import say
from eigenlens._views.summary.findings import QUICK, findings
from eigenlens._views.summary.summary import Summary
from eigenlens._views.workbook.charts import charts
from eigenlens._views.workbook.sheets import sheets
from eigenlens._write.front_sheet import Front
from eigenlens._write.tables import write_workbook


def write_book(path: str, outcome: Outcome, summary: Summary) -> None:
    names = say("workbook.sheets.findings"), say("workbook.sheets.chart_data")
    front = Front(names[0], list(_lines(summary)), list(charts(summary)), names[1])
    write_workbook(path, sheets(outcome, summary), outcome.fit.inputs, front)


def _lines(summary: Summary) -> Iterator[tuple[Literal["title", "heading", "text", "aside"], str]]:
    yield "title", say("workbook.title")
    for topic in findings(summary, QUICK):
        yield "heading", topic.title
        for statement in topic.statements:
            yield "aside" if statement.style == "aside" else "text", str(statement)
    if summary.checks:
        yield "heading", say("findings.checks.title")
        for check in summary.checks:
            yield "text", check
