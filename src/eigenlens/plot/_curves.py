"""The rows of a table of spectra as curves, as they were typed and as they were prepared."""

from typing import Any

from matplotlib.figure import Figure

from eigenlens._prepare import curves as sampled
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._text import say, speaking
from eigenlens._text.errors import NotApplicableError
from eigenlens.plot import _style as style
from eigenlens.plot._across import Across
from eigenlens.plot._canvas import LONG_WIDTH, panels
from eigenlens.plot._key import Key
from eigenlens.plot._subject import subject_of

_MOST_POINTS_AS_VECTORS = 3000


def curves(result: object, *, lang: str | None = None) -> Figure:
    """A line for each row, or for each of a sample. With a recipe there are two panels, before and after."""
    with speaking(lang):
        fit = subject_of(result, "curves").fit
        if categories_of(fit.recipe):
            raise NotApplicableError(say("plot.curves_of_categories"))
        typed, prepared = sampled.curves(fit.rows())
        shown = {say("plot.as_typed"): typed}
        if fit.recipe:
            shown[say("plot.as_prepared", steps=style.short(", ".join(fit.recipe.spellings()), 40))] = (
                prepared
            )
        across, n = Across(fit), fit.basis.n_rows
        look: dict[str, Any] = {"color": style.BLUE, "linewidth": 0.6, "alpha": 0.55}
        with panels(len(shown), 1, (LONG_WIDTH, 1.6 if fit.recipe else 2.4), (0, 0.4)) as axes:
            for ax, (title, rows) in zip(axes, shown.items(), strict=True):
                ax.set_title(title, loc="left", pad=5, **style.words(style.LARGE))
                crowded = rows.size > _MOST_POINTS_AS_VECTORS
                ax.plot(across.x, across.arranged(rows.T), rasterized=crowded, **look)
            if fit.recipe:
                axes[0].sharex(axes[1])
                axes[0].tick_params(labelbottom=False)
            rows_drawn = say("plot.sample" if len(typed) < n else "plot.all_curves", shown=len(typed), n=n)
            Key(notes=[rows_drawn]).draw(axes[-1], across.draw_axis(axes[-1]))
        return axes[0].get_figure(root=True)  # type: ignore[return-value]
