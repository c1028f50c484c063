"""Each component as a curve across the variables: a spectrum, a yield curve, the hours of a day."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from eigenlens._fit.model import Model
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import say, speaking
from eigenlens.plot import _style as style
from eigenlens.plot._across import MOST_NAMED, Across
from eigenlens.plot._canvas import LONG_WIDTH, drawing_on
from eigenlens.plot._key import Key
from eigenlens.plot._subject import entries_of, some_of, subject_of, title_of

_LINES_OF_ALL = 4


def profile(
    result: Model | Rotation,
    *,
    components: Sequence[int | str] | int | str | None = None,
    of: str = "eigenvectors",
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """A line per component across all the variables, against their values where the names are numbers.

    ``of`` is ``"eigenvectors"`` (u_kj; for a rotation, the weights that give its scores) or ``"loadings"``.

    >>> import eigenlens
    >>> profile(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).lines[0].get_ydata().round(3).tolist()
    [0.707, 0.707]
    """
    with speaking(lang):
        shown = subject_of(result, "profile")
        (chosen, notes), (values, title) = some_of(shown, components, _LINES_OF_ALL), entries_of(shown, of)
        across = Across(shown.fit)
        with drawing_on(ax, 2.6, LONG_WIDTH) as ax:
            key = Key(notes=notes)
            for i, j in enumerate(chosen):
                look = style.line_look(i, dotted=len(across.x) <= MOST_NAMED)
                ax.plot(across.x, across.arranged(values[:, j]), **look)
                key.add(title_of(shown, j), **look)
            ax.axhline(0, color=style.GREY, linewidth=0.7, zorder=0.6)
            ax.set_ylabel(title, **style.words(style.LARGE))
            if np.isnan(shown.loadings[:, 0]).any() and of == "loadings":
                key.notes.append(say("plot.constant_has_none"))
            across.draw_axis(ax)
            key.draw(ax)
        return ax
