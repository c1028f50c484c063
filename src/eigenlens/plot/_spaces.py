"""The same two axes in feature space and in data space, each pair at its true angle."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of
from eigenlens._text import say, speaking
from eigenlens._text.numbers import fixed
from eigenlens._views.drawn.ellipses import arc
from eigenlens._views.drawn.focus import Pair, choose_axes
from eigenlens.plot import _style as style
from eigenlens.plot._arrows import arrow
from eigenlens.plot._canvas import new_figure

# In inches.
_WIDTH, _HEIGHT, _SMALL_PRINT = 6.7, 3.72, 0.35
_PANEL_WIDTH, _PANEL_HEIGHT, _TITLE_HEIGHT, _EDGE = 2.75, 2.2, 0.32, 0.08
_BACKGROUND = "#F6F6F6"


@dataclass(frozen=True)
class _Panel:
    """Each pair of values is for the old axis and the new, or for their images."""

    title: str
    symbols: tuple[str, str]
    meanings: tuple[str, str]
    angle: float
    cosine: float
    cosine_symbol: str
    cosine_meaning: str


def spaces(
    result: Model, *, variable: str | int | None = None, component: int | str = 1, lang: str | None = None
) -> Figure:
    """Why a loading is not an eigenvector entry: two angles, each drawn exactly.

    On the left, in feature space, the old axis f_k and the new axis u_j meet at the cosine u_kj. X_C
    carries them into data space, on the right, as the column x̆_k and the scores y_j, which meet at the
    cosine r_kj = u_kj √(λ_j / s_kk). The defaults are those of ``explain``.

    >>> import eigenlens
    >>> [ax.get_title() for ax in spaces(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).axes[:2]]
    ['Feature space ℝ²', 'Data space ℝ⁴']
    """
    with speaking(lang):
        fit = fit_of(result, "plot.spaces")
        pair = choose_axes(fit, variable, component)
        panels, figure = _panels(fit, pair), new_figure(_WIDTH, _HEIGHT)
        for panel, left in zip(panels, (_EDGE, _WIDTH - _EDGE - _PANEL_WIDTH), strict=True):
            _draw_panel(_add_axes(figure, left, _PANEL_WIDTH), panel, pair)
        _draw_maps(_add_axes(figure, _EDGE + _PANEL_WIDTH, _WIDTH - 2 * (_EDGE + _PANEL_WIDTH)))
        note = _small_print(fit, pair)
        figure.text(_EDGE / _WIDTH, _EDGE / _HEIGHT, note, va="bottom", **style.words(8.5, style.MUTED))
        return figure


def one_space(fit: Fit, pair: Pair, side: int) -> Figure:
    """The left panel (0) or the right one (1) alone, for a page that stacks them on a narrow screen."""
    figure = new_figure(_PANEL_WIDTH + 2 * _EDGE, _HEIGHT - _SMALL_PRINT)
    _draw_panel(_add_axes(figure, _EDGE, _PANEL_WIDTH), _panels(fit, pair)[side], pair)
    return figure


def _small_print(fit: Fit, pair: Pair) -> str:
    """The arrows in data space have lengths only if n is known and S is exactly that of the rows."""
    if fit.estimate.latent:
        return say("plot.spaces_of_latent")
    if fit.n_rows is None or not fit.estimate.exact:
        return say("lesson.angle.small_print")
    root = math.sqrt(fit.basis.weight - 1)
    column, scores = root * fit.basis.centring.spread[pair.k], root * math.sqrt(fit.basis.values[pair.j])
    return say("plot.spaces_scaling", column=style.rough(column), scores=style.rough(scores))


def _panels(fit: Fit, pair: Pair) -> list[_Panel]:
    k, j, name = pair.k + 1, pair.j + 1, style.short(pair.variable, 20)
    old, new, both = style.lowered(k), style.lowered(j), style.lowered(k, j)
    title = say("plot.component", name=pair.component, share=fit.basis.shares[pair.j])
    return [
        _Panel(
            say("plot.feature_space", size=style.raised(len(fit.basis.vectors))),
            (f"f{old}", f"u{new}"),
            (say("plot.old_axis", name=name), say("plot.new_axis", name=title)),
            pair.feature_angle,
            pair.entry,
            f"u{both}",
            say("plot.cosine_is_entry"),
        ),
        _Panel(
            say("plot.data_space", size=style.raised(fit.n_rows) if fit.n_rows else "ⁿ"),
            (f"x̆{old}", f"y{new}"),
            (say("plot.column", name=name), say("plot.scores_on", j=j)),
            pair.data_angle,
            pair.loading,
            f"r{both}",
            say("plot.cosine_is_loading"),
        ),
    ]


def _add_axes(figure: Figure, left: float, width: float) -> Axes:
    across, up = figure.get_size_inches()
    bottom = up - _TITLE_HEIGHT - _PANEL_HEIGHT
    ax = figure.add_axes((left / across, bottom / up, width / across, _PANEL_HEIGHT / up))
    ax.set(xticks=[], yticks=[], facecolor=_BACKGROUND)
    ax.spines[:].set_visible(False)
    return ax


def _draw_panel(ax: Axes, panel: _Panel, pair: Pair) -> None:
    _fit_view(ax, [pair.feature_angle, pair.data_angle])
    _draw_angle(ax, panel)
    _write_meanings(ax, panel)


def _fit_view(ax: Axes, angles: list[float]) -> None:
    """The same view for both panels: a quarter of the unit circle, and more for an obtuse angle."""
    leftmost = arc(0, max(90, *angles))[-1, 0]
    width = max(1.66 - leftmost, 1.52 * _PANEL_WIDTH / _PANEL_HEIGHT)
    half = np.array([width, width * _PANEL_HEIGHT / _PANEL_WIDTH]) / 2
    centre = np.array([(1.14 + leftmost) / 2, 0.46])
    low, high = centre - half, centre + half
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")


def _draw_angle(ax: Axes, panel: _Panel) -> None:
    ax.set_title(panel.title, y=1, pad=7, **style.words(11.5))
    tips = arc(0, panel.angle)[[0, -1]]
    ax.plot(*arc(0, max(90, panel.angle)).T, color=style.FAINT, linewidth=0.9)
    ax.plot([min(panel.cosine, 0), 0], [0, 0], color=style.GREY, linewidth=0.7)
    # Where the two all but coincide, the new symbol is moved up.
    places = arc(0, max(panel.angle, 12))[[0, -1]] * [[1.06], [1.13]]
    for i, color in enumerate((style.BLUE, style.VERMILION)):
        arrow(ax, (0, 0), tips[i], color, 1.9)
        x, y = places[i]
        ax.text(x, y, panel.symbols[i], ha="center" if i else "left", va="center", **style.symbol(13, color))

    ax.fill(*np.vstack([(0, 0), 0.2 * arc(0, panel.angle)]).T, color=style.FAINT, linewidth=0)
    # The size of a narrow angle is written above it, and that of any other inside.
    x, y = arc(0, panel.angle / 2 if panel.angle > 28 else panel.angle + 20)[-1] * (
        0.55 if panel.angle < 45 else 0.4
    )
    backing = {"facecolor": _BACKGROUND, "linewidth": 0, "pad": 0.5}
    ax.text(
        x, y, f"{fixed(panel.angle, 1)}°", ha="center", va="center", bbox=backing, **style.words(style.LARGE)
    )

    ax.plot([panel.cosine] * 2, [tips[1, 1], -0.07], color=style.MUTED, linewidth=0.8, linestyle=(0, (3, 2)))
    ax.plot([0, panel.cosine], [-0.07] * 2, color=style.GREEN, linewidth=3.5, solid_capstyle="butt")
    value = f"{panel.cosine_symbol} = {fixed(panel.cosine, 4)}"
    ax.text(panel.cosine / 2, -0.13, value, ha="center", va="top", **style.symbol(11, style.DARK_GREEN))


def _write_meanings(ax: Axes, panel: _Panel) -> None:
    lines = zip(
        (*panel.symbols, panel.cosine_symbol),
        (*panel.meanings, panel.cosine_meaning),
        (style.BLUE, style.VERMILION, style.DARK_GREEN),
        strict=True,
    )
    indent = 16 + 4.7 * (len(panel.cosine_symbol) - 1)
    for i, (symbol, meaning, color) in enumerate(lines):
        for text, x, look in (
            (symbol, 2, style.symbol(12, color)),
            (meaning, indent, style.words(9.5)),
        ):
            ax.annotate(text, (0, 0), (x, -18 * (i + 1)), "axes fraction", "offset points", **look)


def _draw_maps(ax: Axes) -> None:
    ax.set(xlim=(0, 1), ylim=(0, 1), facecolor="none")
    arrow(ax, (0.1, 0.58), (0.9, 0.58), style.INK, 1.3)
    arrow(ax, (0.9, 0.42), (0.1, 0.42), style.INK, 1.3)
    ax.text(0.5, 0.61, "$X_C$", ha="center", va="bottom", **style.formula(13))
    ax.text(0.5, 0.39, r"$X_C^{\,\mathrm{T}}\,/\,(n-1)$", ha="center", va="top", **style.formula(13))
