"""Every figure of a result as files in a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from eigenlens import plot
from eigenlens._analysis import Analysis
from eigenlens._errors import InputError, NotApplicableError
from eigenlens._files.atomic import replacing
from eigenlens._geometry.groups import color_column
from eigenlens._model import fit_of
from eigenlens._progress import task
from eigenlens._stats.count import choose_components
from eigenlens._text import say
from eigenlens.plot._rendering import drawn, encode

_KINDS = ("svg", "png")
FILE_NAMES = tuple(f"{name}.{kind}" for name in plot.__all__ for kind in _KINDS)


def save_figures(
    result: Analysis,
    folder: str | os.PathLike[str],
    *,
    color: str | None = None,
    skipped: Callable[[str], object] = lambda _: None,
) -> list[Path]:
    """Write an SVG and a PNG named after each function. ``skipped`` is told why one does not apply."""
    color_column(fit_of(result), color)
    folder = Path(folder).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(say("plot.cannot_make_folder", path=folder, reason=error.strerror)) from error
    files: dict[Path, bytes] = {}
    with task(say("plot.drawing"), len(plot.__all__)) as advance:
        for name in plot.__all__:
            options = {"color": color} if name in ("scores", "biplot") else {}
            shown = _with_a_residual(result) if name == "outliers" else result
            try:
                with drawn(getattr(plot, name), shown, **options) as figure:
                    files |= {folder / f"{name}.{kind}": encode(figure, kind) for kind in _KINDS}
            except NotApplicableError as reason:
                skipped(say("plot.skipped", name=name, reason=reason.args[0]))
            advance(1)
    # Only now, so that an interruption while drawing leaves no mixture of old figures and new.
    for path, content in files.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return list(files)


def _with_a_residual(result: Analysis) -> Analysis:
    """All the components leave no Q. Unless the user chose a count, take the one that the report takes."""
    if fit_of(result).method.count_was_chosen:
        return result
    try:
        return Analysis(fit_of(result).first(choose_components(result).recommended or 2))
    except InputError:
        return result
