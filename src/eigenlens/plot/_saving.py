"""The figures that suit a result, as files in a folder."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from eigenlens import plot
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._read.paths import expanded
from eigenlens._rows.source import Source
from eigenlens._stats.components import Components
from eigenlens._stats.groups.grouping import coloring_of
from eigenlens._stats.ordering import field_of, has_ordered_variables, has_timed_rows
from eigenlens._text import say
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.progress import task
from eigenlens._views.summary.summary import Summary
from eigenlens._write.atomic import write_file
from eigenlens._write.guard import refuse_harm
from eigenlens.plot._curves import curves
from eigenlens.plot._own_files import encode, is_ours
from eigenlens.plot._rendering import Drawing, drawn
from eigenlens.plot._subject import PartlyKept

_KINDS = ("svg", "png")
_FIGURES: dict[str, Drawing] = {name: getattr(plot, name) for name in plot.__all__} | {"curves": curves}
_PLANES = ("scores", "circle", "biplot")
_OF_ROWS = ("scores", "biplot", "outliers", "projection", "series", "control", "curves")
_OF_KEPT = ("scree", "loadings", "outliers", "control", "profile", "series", "images")
_OF_A_ROTATION = (*_PLANES, "loadings", "profile", "series", "images")
FILE_NAMES = tuple(
    f"{name}.{kind}"
    for name in (*_FIGURES, *(f"rotated-{name}" for name in _OF_A_ROTATION))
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
    """Write an SVG and a PNG named after each function, and remove those that an earlier run left.

    ``skipped`` is told why a figure does not apply.
    """
    coloring = coloring_of(summary.fit, summary.coloring)
    numbers = plane_numbers(summary, plane) if plane else (1, 2)
    subjects, place, files = _subjects(summary), _made(folder), dict[Path, bytes]()
    with task(say("plot.drawing"), len(subjects)) as advance:
        for stem, subject in subjects.items():
            draw = _FIGURES[name := stem.removeprefix("rotated-")]
            if name in _PLANES:
                draw = partial(draw, components=numbers, **({} if name == "circle" else {"color": coloring}))
            try:
                files |= _encoded(place, stem, draw, subject)
            except NotApplicableError as reason:
                skipped(say("plot.skipped", name=stem, reason=reason.args[0]))
            advance(1)
    # Only now, so that an interruption while drawing leaves no mixture of old figures and new.
    stale = _stale(place, {path.stem for path in files}, summary.fit.inputs)
    written = _write(files, summary.fit.inputs)
    for path in stale:
        try:
            path.unlink()
        except OSError as error:
            raise InputError(say("plot.cannot_remove", path=path, reason=error.strerror)) from error
    return written


def check_folder(summary: Summary, folder: str | os.PathLike[str]) -> None:
    """Refuse a folder in which a file of the user's would pass for one of this result's figures."""
    has_plane = len(summary.fit.components) > 1
    stems = {stem for stem in _subjects(summary) if has_plane or stem.removeprefix("rotated-") not in _PLANES}
    _stale(expanded(folder), stems, summary.fit.inputs)


def save_chart(fit: Fit, rows: Source, folder: str | os.PathLike[str], level: float = 0.99) -> list[Path]:
    """Write the control chart of new rows. Any figures of the fit itself stay."""
    files = _encoded(_made(folder), "control", partial(plot.control, data=rows, level=level), fit)
    return _write(files, rows.reader.schema.paths)


def _subjects(summary: Summary) -> dict[str, object]:
    """What each figure that suits the result is of, by the stem of its files."""
    fit = summary.fit
    timed, ordered = has_timed_rows(fit), has_ordered_variables(fit)
    suits = {
        "profile": ordered,
        "curves": ordered,
        "images": field_of(fit),
        "series": timed,
        "control": timed,
        "dendrogram": summary.clusters,
    }
    names = [name for name in _FIGURES if suits.get(name, True) and (fit.source or name not in _OF_ROWS)]
    subjects: dict[str, object] = {
        name: summary.clusters
        if name == "dendrogram"
        else Analysis(summary.kept if name in _OF_KEPT else fit)
        for name in names
    }
    planes = PartlyKept(**vars(Components.of(fit)), kept=summary.count.k)
    subjects |= {name: planes for name in names if name in _PLANES}
    if summary.rotation:
        subjects |= {f"rotated-{name}": summary.rotation for name in names if name in _OF_A_ROTATION}
    return subjects


def _stale(folder: Path, stems: Collection[str], inputs: Sequence[str]) -> list[Path]:
    """An earlier run's figures that these will not replace. Any other file of such a name is refused."""
    paths = [folder / name for name in FILE_NAMES if Path(name).stem not in stems]
    paths = [path for path in paths if os.path.lexists(path)]
    if foreign := [path.name for path in paths if not is_ours(path)]:
        raise InputError(say("plot.foreign_files", names=foreign, folder=os.fspath(folder)))
    for path in paths:
        refuse_harm(os.fspath(path), inputs)
    return paths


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


def _write(files: dict[Path, bytes], inputs: Sequence[str]) -> list[Path]:
    for path, content in files.items():
        write_file(path, partial(bytes, content), [path.suffix], inputs)
    return list(files)
