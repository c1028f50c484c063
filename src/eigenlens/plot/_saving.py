"""The figures that suit a result, as files in a folder."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from eigenlens import plot
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._rows.source import Source
from eigenlens._stats.components import Components
from eigenlens._stats.groups.grouping import coloring_of
from eigenlens._stats.ordering import field_of, has_ordered_variables, has_timed_rows
from eigenlens._text import say
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.progress import task
from eigenlens._views.summary.summary import Summary
from eigenlens._write.atomic import expanded, replacing
from eigenlens.plot._rendering import Drawing, drawn, encode

_KINDS = ("svg", "png")
_PLANES = ("scores", "circle", "biplot")
_OF_ROWS = ("scores", "biplot", "outliers", "projection", "series", "control")
_OF_KEPT = ("scree", "outliers", "control", "profile", "series", "images")
_OF_A_ROTATION = (*_PLANES, "loadings", "profile", "series", "images")
FILE_NAMES = tuple(
    f"{name}.{kind}"
    for name in (*plot.__all__, *(f"rotated-{name}" for name in _OF_A_ROTATION))
    for kind in _KINDS
)
CHART_NAMES = tuple(f"control.{kind}" for kind in _KINDS)


def save_figures(
    summary: Summary,
    folder: str | os.PathLike[str],
    *,
    plane: Sequence[int | str] | None = None,
    skipped: Callable[[str], object] = lambda _: None,
) -> list[Path]:
    """Write an SVG and a PNG named after each function. ``skipped`` is told why one does not apply."""
    fit, coloring = summary.fit, coloring_of(summary.fit, summary.coloring)
    numbers = plane_numbers(summary, plane) if plane else (1, 2)
    timed = has_timed_rows(fit)
    suits = {
        "profile": has_ordered_variables(fit),
        "images": field_of(fit),
        "series": timed,
        "control": timed,
    }
    names = [name for name in plot.__all__ if suits.get(name, True) and (fit.source or name not in _OF_ROWS)]
    subjects: dict[str, object] = {
        name: Analysis(summary.kept if name in _OF_KEPT else fit) for name in names
    }
    if summary.rotation:
        subjects |= {f"rotated-{name}": summary.rotation for name in names if name in _OF_A_ROTATION}
    place, files = _made(folder), dict[Path, bytes]()
    with task(say("plot.drawing"), len(subjects)) as advance:
        for stem, subject in subjects.items():
            draw = getattr(plot, name := stem.removeprefix("rotated-"))
            if name in _PLANES:
                draw = partial(draw, components=numbers, **({} if name == "circle" else {"color": coloring}))
            try:
                files |= _encoded(place, stem, draw, subject)
            except NotApplicableError as reason:
                skipped(say("plot.skipped", name=stem, reason=reason.args[0]))
            advance(1)
    # Only now, so that an interruption while drawing leaves no mixture of old figures and new.
    return _write(files)


def save_chart(fit: Fit, rows: Source, folder: str | os.PathLike[str], level: float = 0.99) -> list[Path]:
    """Write the control chart of new rows."""
    return _write(_encoded(_made(folder), "control", partial(plot.control, data=rows, level=level), fit))


def plane_numbers(summary: Summary, plane: Sequence[int | str]) -> tuple[int, ...]:
    """Two components, counted from 1, which both the result and its rotation must have."""
    bare = [str(component).strip().upper().removeprefix("PC").removeprefix("RC") for component in plane]
    if len(bare) != 2 or not all(map(str.isdecimal, bare)) or int(bare[0]) == int(bare[1]):
        raise InputError(say("plot.two_components", value=",".join(map(str, plane))))
    shown = summary.rotation or Components.of(summary.fit)
    return tuple(shown.position(int(number)) + 1 for number in bare)


def _made(folder: str | os.PathLike[str]) -> Path:
    place = expanded(folder)
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(say("plot.cannot_make_folder", path=place, reason=error.strerror)) from error
    return place


def _encoded(folder: Path, stem: str, draw: Drawing, subject: object) -> dict[Path, bytes]:
    with drawn(draw, subject) as figure:
        return {folder / f"{stem}.{kind}": encode(figure, kind) for kind in _KINDS}


def _write(files: dict[Path, bytes]) -> list[Path]:
    for path, content in files.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return list(files)
