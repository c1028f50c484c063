"""The rows of a table of spectra as curves, as they were typed and as they were prepared."""

from typing import Any

from matplotlib.figure import Figure

from eigenlens._prepare import curves as sampled
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._text import say, speaking
from eigenlens._text.errors import NotApplicableError
from eigenlens.plot import _style as style
from eigenlens.plot._across import Across
from eigenlens.plot._canvas import figure_of, stacked
from eigenlens.plot._key import Key
from eigenlens.plot._subject import subject_of


def curves(result: object, *, lang: str | None = None) -> Figure:
    """A line for each row, or for each of a sample. With a recipe there are two panels, before and after."""
    with speaking(lang):
        fit = subject_of(result, "curves").fit
        if categories_of(fit.recipe):
            raise NotApplicableError(say("plot.curves_of_categories"))
        typed, prepared = sampled.curves(fit.rows())
        steps = style.short(", ".join(fit.recipe.spellings()), 40)
        titles = [say("plot.as_typed"), say("plot.as_prepared", steps=steps)] if fit.recipe else [""]
        across, n = Across(fit), fit.basis.n_rows
        look: dict[str, Any] = {"color": style.BLUE, "linewidth": 0.6, "alpha": 0.55}
        with stacked(titles, 1.6 if fit.recipe else 2.4) as axes:
            for ax, rows in zip(axes, (typed, prepared), strict=False):
                ax.plot(across.x, across.arranged(rows.T), rasterized=rows.size > style.MOST_VERTICES, **look)
            across.draw_axis(axes[-1])
            rows_drawn = say("plot.sample" if len(typed) < n else "plot.all_curves", shown=len(typed), n=n)
            Key(notes=[rows_drawn]).draw(axes[-1])
        return figure_of(axes[0])
