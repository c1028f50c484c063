"""Each component as a picture or a map, where the variables are pixels or the points of a grid."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model
from eigenlens._options import as_list
from eigenlens._stats.ordering import Field, field_of
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import say, speaking
from eigenlens._text.arguments import whole_number
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import LONG_WIDTH, color_bar, figure_of, panels, room_for, round_ticks
from eigenlens.plot._key import Key
from eigenlens.plot._subject import entries_of, some_of, subject_of, title_of

_NO_VALUE = "#BDBDBD"


def images(
    result: Model | Rotation,
    shape: tuple[int, int] | None = None,
    *,
    components: Sequence[int | str] | int | str | None = None,
    of: str = "eigenvectors",
    lang: str | None = None,
) -> Figure:
    """Each component as a picture, on one colour scale. ``of`` is as in ``profile``.

    ``shape`` is the picture's (height, width), and the variables are its pixels line by line from the top.
    Variables that have two coordinates, as an xarray field's do, need no shape and are drawn as a map.

    >>> import eigenlens
    >>> images(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]), (1, 2)).axes[0].get_title()
    'PC1 (90.0%)'
    """
    with speaking(lang):
        shown = subject_of(result, "images")
        (chosen, notes), (values, title) = some_of(shown, components), entries_of(shown, of)
        field = _own_field(shown.fit) if shape is None else _pixels(shown.fit, shape)
        pictures = np.full((len(chosen), *map(len, field.coordinates)), np.nan)
        pictures[:, *field.cells] = values[:, chosen].T
        reach = float(np.nanmax(abs(pictures)))
        scale = Normalize(-reach, reach)
        is_map, tallness = shape is None, _tallness(field)
        columns = min(len(chosen), 2 if tallness < 0.75 or len(chosen) == 4 else 3)
        gap = 0.15 if is_map else 0.1
        width = min((room_for(LONG_WIDTH) + gap) / columns - gap, 3.4 if is_map else 2, 3 / tallness)
        with panels(len(chosen), columns, (width, width * tallness), (gap, 0.34)) as axes:
            for i, (ax, j) in enumerate(zip(axes, chosen, strict=True)):
                ax.set_title(title_of(shown, j), pad=4, **style.words(style.LARGE))
                ax.set(facecolor=_NO_VALUE, box_aspect=tallness)
                ax.spines[:].set_visible(True)
                if is_map:
                    _draw_map(ax, field, pictures[i], scale, not i % columns, i >= len(axes) - columns)
                else:
                    ax.imshow(pictures[i], style.SIGNED, scale, interpolation="none", aspect="auto")
                    ax.set(xticks=[], yticks=[])
            # The bar starts beside the first row of pictures, and is at most two inches long.
            length = min(2, axes[0].figure.bbox.height / axes[0].figure.dpi) / (width * tallness)
            bar = color_bar(
                axes[columns - 1], ScalarMappable(scale, style.SIGNED), title, span=(1 - length, 1)
            )
            bar.yaxis.set_major_locator(round_ticks(4, symmetric=True))
            key = Key(notes=notes, width=72 * columns * width)
            if np.isnan(pictures).any():
                key.notes.append(say("plot.blank_cells"))
            key.draw(axes[(len(axes) - 1) // columns * columns])
        return figure_of(axes[0])


def _own_field(fit: Fit) -> Field:
    if field := field_of(fit):
        return field
    p = fit.shape.p
    height = max(side for side in range(1, math.isqrt(p) + 1) if p % side == 0)
    raise NotApplicableError(say("plot.needs_shape", p=p, example=str((height, p // height))))


def _pixels(fit: Fit, shape: object) -> Field:
    """The shape may be that of the variables, or that of the table before some columns were left out."""
    if len(sides := as_list(shape)) != 2:
        raise InputError(say("plot.two_sides", value=str(shape)))
    height, width = (whole_number("shape", side, least=1) for side in sides)
    places: Any = range(fit.shape.p)
    if fit.source and fit.source.reader.schema.n_own == height * width != len(places):
        places = fit.source.origins
    elif height * width != len(places):
        raise InputError(say("plot.wrong_shape", value=str(shape), cells=height * width, p=len(places)))
    return Field(("", ""), (np.arange(height), np.arange(width)), np.divmod(np.asarray(places), width))


def _edges(centres: Floats) -> Floats:
    halves = np.diff(centres) / 2 if len(centres) > 1 else np.array([0.5])
    return np.concatenate([centres[:1] - halves[0], centres[:-1] + halves, centres[-1:] + halves[-1]])


def _tallness(field: Field) -> float:
    """Height over width: true to the coordinates, unless their units are plainly not the same."""
    height, width = (np.ptp(_edges(along)) for along in field.coordinates)
    return float(height / width) if 0.15 <= height / width <= 3 else 0.7


def _draw_map(ax: Axes, field: Field, cells: Floats, scale: Normalize, left: bool, low: bool) -> None:
    """Only the ``left`` and ``low`` panels have their coordinates written out."""
    y, x = map(_edges, field.coordinates)
    if all(np.ptp(np.diff(edges)) < 0.02 * np.diff(edges).min() for edges in (x, y)):
        look: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
        ax.imshow(cells, style.SIGNED, scale, extent=(x[0], x[-1], y[0], y[-1]), **look)
    else:
        ax.pcolorfast(x, y, np.ma.masked_invalid(cells), cmap=style.SIGNED, norm=scale)
    for axis, name, outer in (ax.yaxis, field.names[0], left), (ax.xaxis, field.names[1], low):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 3, 5, 6, 10]))
        axis.set_label_text(style.short(name) if outer else "", **style.words())
    ax.tick_params(labelleft=left, labelbottom=low, labelsize=style.legible(style.SMALL))
