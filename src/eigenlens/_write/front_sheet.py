"""The sheet that a workbook opens on: sentences, and beside them Excel's own charts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rich.cells import cell_len

_TEXT_WIDTH, _LINE_POINTS, _TALLEST_ROW = 84, 15.5, 409
_CHART_WIDTH, _CHART_HEIGHT, _BAR_WIDTH = 600, 360, 5
"""In pixels."""
_COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C6D31", "#666666")
_LIGHT_LINE = {"visible": True, "line": {"color": "#E3E6EA"}}


@dataclass(frozen=True)
class Series:
    name: str
    xs: Sequence[Any]
    """Numbers in a scatter chart, and otherwise the categories' names."""
    ys: Sequence[float]
    labels: Sequence[str] = ()
    """What to write beside each dot."""
    n_dark: int | None = None
    """The columns after so many are pale."""


@dataclass(frozen=True)
class Chart:
    kind: Literal["column", "bar", "line", "scatter"]
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    y_format: str = "General"
    y_reach: float | None = None
    """The values' axis runs from minus this to this."""

    @property
    def height(self) -> int:
        if self.kind == "scatter":
            return _CHART_WIDTH * 4 // 5
        n_bars = len(self.series[0].ys) * max(len(self.series) + 1, 4) if self.kind == "bar" else 0
        return max(_CHART_HEIGHT, 130 + _BAR_WIDTH * n_bars)


@dataclass(frozen=True)
class Front:
    name: str
    lines: Sequence[tuple[Literal["title", "heading", "text", "aside"], str]]
    charts: Sequence[Chart]
    data_name: str
    """The name of the last sheet, which holds the charts' numbers."""


def write_sentences(book: Any, sheet: Any, front: Front) -> None:
    looks: dict[str, dict[str, object]] = {
        "title": {"bold": True, "font_size": 15},
        "heading": {
            "bold": True,
            "font_size": 12,
            "bottom": 1,
            "bottom_color": "#B8C2CC",
            "valign": "bottom",
        },
        "text": {},
        "aside": {"font_color": "#5A6570"},
    }
    styles = {name: book.add_format({"text_wrap": True, "valign": "top"} | looks[name]) for name in looks}
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _TEXT_WIDTH)
    sheet.set_column(1, 1, 2)
    sheet.fit_to_pages(1, 0)
    for row, (style, text) in enumerate(front.lines):
        # Excel does not fit a row to wrapped text when it opens a file, so the lines are counted here.
        lines = 2 if style in ("title", "heading") else math.ceil(cell_len(text) / (_TEXT_WIDTH - 4)) + 0.3
        sheet.set_row(row, min(lines * _LINE_POINTS, _TALLEST_ROW))
        sheet.write_string(row, 0, as_plain_text(text), styles[style])


def write_charts(book: Any, sheet: Any, front: Front) -> None:
    """The charts go on ``sheet``, and each series into two columns of a new last sheet."""
    data = book.add_worksheet(front.data_name)
    columns: list[list[Any]] = []
    top = 8
    for chart in front.charts:
        drawn = _empty_chart(book, chart)
        for number, series in enumerate(chart.series):
            x, y, n = len(columns), len(columns) + 1, len(series.ys)
            columns += [[chart.x_title, *series.xs], [series.name, *series.ys]]
            cells = {"categories": [data.name, 1, x, n, x], "values": [data.name, 1, y, n, y]}
            look = _look(chart, number) | ({"data_labels": _labels(series.labels)} if series.labels else {})
            drawn.add_series({"name": [data.name, 0, y], **cells, **look})
        sheet.insert_chart(0, 2, drawn, {"y_offset": top, "object_position": 3, "description": chart.title})
        top += chart.height + 16
    for row in range(max(map(len, columns), default=0)):
        for place, column in enumerate(columns):
            cell = column[row] if row < len(column) else math.nan
            if isinstance(cell, str):
                data.write_string(row, place, as_plain_text(cell))
            elif math.isfinite(cell):
                data.write_number(row, place, cell)


def as_plain_text(text: str) -> str:
    """XlsxWriter passes a text between these tags into the sheet as markup."""
    return text + " " if text.startswith("<r>") and text.endswith("</r>") else text


def _empty_chart(book: Any, chart: Chart) -> Any:
    drawn = book.add_chart({"type": chart.kind})
    axis: dict[str, object] = {
        "label_position": "low",
        "name_font": {"bold": False},
        "line": {"color": "#8A949E"},
    }
    drawn.set_title({"name": chart.title, "name_font": {"size": 12}})
    x_axis = {"name": chart.x_title, **axis}
    y_axis = {"name": chart.y_title, "num_format": chart.y_format, "major_gridlines": _LIGHT_LINE, **axis}
    if chart.y_reach:
        y_axis |= {"min": -chart.y_reach, "max": chart.y_reach}
    if chart.kind == "bar":  # it lies on its side, and is read from the top
        x_axis, y_axis = y_axis, x_axis | {"reverse": True, "interval_unit": 1}
    drawn.set_x_axis(x_axis)
    drawn.set_y_axis(y_axis)
    drawn.set_legend({"position": "bottom"} if len(chart.series) > 1 else {"none": True})
    drawn.set_size({"width": _CHART_WIDTH, "height": chart.height})
    return drawn


def _labels(texts: Sequence[str]) -> dict[str, object]:
    # XlsxWriter would take a text such as Sheet!A1 for a formula. A word joiner, which is not seen, stops it.
    custom = [{"value": text.replace("!", "!\N{WORD JOINER}") or " "} for text in texts]
    return {"value": True, "position": "right", "font": {"size": 7}, "custom": custom}


def _look(chart: Chart, number: int) -> dict[str, object]:
    color = {"color": _COLORS[number % len(_COLORS)]}
    if chart.kind == "scatter":
        size = 6 if sum(len(series.ys) for series in chart.series) <= 300 else 3
        shape = ("circle", "square", "triangle")[number // len(_COLORS) % 3]
        return {"marker": {"type": shape, "size": size, "fill": color, "border": color}}
    if chart.kind == "line":
        return {"line": color | {"width": 1.5}}
    series, pale = chart.series[number], {"fill": {"color": "#C5CED6"}}
    n_dark = series.n_dark or len(series.ys)
    return {"fill": color, "gap": 60, "points": [None] * n_dark + [pale] * (len(series.ys) - n_dark)}
