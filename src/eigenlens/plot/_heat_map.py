"""The covariance matrix as attention weights, beside what repeated attention does to the components."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpec
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of
from eigenlens._text import say, speaking, wrapping
from eigenlens._text.arguments import whole_number
from eigenlens._text.numbers import fixed, number
from eigenlens._views.drawn.overview import covariances_among, shares_by_step
from eigenlens._views.summary.salience import ranked
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import color_bar, drawing_on, dress, round_ticks, title_axes, width_of
from eigenlens.plot._key import Key

_MOST_VARIABLES, _MOST_ON_A_PAGE = 25, 20
_LEADING = 3
_GAP, _SHARES_WIDTH = 1.3, 2.0  # inches


def attention(result: Model, *, steps: int = 3, ax: Axes | None = None, lang: str | None = None) -> Axes:
    """The weights S as a heat map, and the components' shares λ_j^(2t+1) / Σ λ^(2t+1) for t = 0 … ``steps``.

    The heat map's axes are returned; they give up their right part to the shares. Of more than 25
    variables, those with the largest loadings are shown.

    >>> import eigenlens
    >>> attention(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).images[0].get_array().round(2).tolist()
    [[3.33, 2.67], [2.67, 3.33]]
    """
    with speaking(lang):
        fit = fit_of(result, "plot.attention")
        shares = shares_by_step(fit.solution, whole_number("steps", steps, least=0), _LEADING)
        shown, side = _shown_variables(fit)
        with drawing_on(ax, side, side + _GAP + _SHARES_WIDTH) as ax:
            beside = _split(ax, side)
            _draw_weights(ax, fit, shown)
            _add_color_bar(ax)
            _draw_shares(beside, shares, len(fit.basis.values) + len(fit.solution.left_out))
        return ax


def weights_alone(fit: Fit, k: int) -> Axes:
    """The heat map without the shares. Variable ``k`` is always in it, with a frame around its row."""
    shown, side = _shown_variables(fit, k)
    with drawing_on(None, side, side, narrowest=max(0.15 * len(shown), 2)) as ax:
        _draw_weights(ax, fit, shown)
        if not ax.texts:  # the cells are too small for their numbers
            _add_color_bar(ax)
        frame = Rectangle((-0.5, shown.index(k) - 0.5), len(shown), 1, fill=False, color=style.INK, lw=1.4)
        ax.add_patch(frame).set_clip_on(False)
    return ax


def _shown_variables(fit: Fit, *wanted: int) -> tuple[list[int], float]:
    """Those that there is room for, in the table's order, and the side of their picture in inches."""
    by_loading = ranked(abs(fit.basis.loadings[:, :2]).max(axis=1), 0)
    most = _MOST_ON_A_PAGE if style.medium.get() == "page" else _MOST_VARIABLES
    every = range(fit.shape.p) if fit.shape.p <= most else by_loading
    shown = sorted(list(dict.fromkeys([*wanted, *every]))[:most])
    return shown, 2.4 if len(shown) <= 12 else 3.1


def _split(ax: Axes, side: float) -> Axes:
    """New axes in the right part of the place of ``ax``, which keeps the left."""
    box = ax.get_position()
    place = ax.get_subplotspec() or GridSpec(1, 1, None, box.x0, box.y0, box.x1, box.y1)[0]
    gap = None if ax.figure.get_constrained_layout() else 2 * _GAP / (side + _SHARES_WIDTH)
    grid = place.subgridspec(1, 2, width_ratios=[side, _SHARES_WIDTH], wspace=gap)
    ax.set_subplotspec(grid[0])
    return dress(ax.figure.add_subplot(grid[1]))


def _draw_weights(ax: Axes, fit: Fit, shown: list[int]) -> None:
    weights, names = covariances_among(fit, np.array(shown)), [style.short(fit.names[k], 20) for k in shown]
    ax.set_title(say(f"plot.{fit.basis.centring.scaling.matrix}_weights"), y=1, **style.words(style.LARGE))
    if len(shown) < fit.shape.p:
        note = say("plot.largest_loadings", shown=len(shown), p=fit.shape.p)
        ax.set_xlabel(note, **style.words(style.SMALL, style.MUTED))
    reach, cell = abs(weights).max(), width_of(ax) / len(names)
    ax.imshow(weights, style.SIGNED, vmin=-reach, vmax=reach, interpolation="none", aspect="equal")
    ax.set_anchor("N")
    look = style.words(min(style.NORMAL, 0.85 * cell))
    upright = max(map(wrapping.width_of, names)) * 0.68 * style.NORMAL < cell
    slant = (
        {"rotation": 90} if len(names) > 12 else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    )
    ax.set_xticks(range(len(names)), names, **look, **({} if upright else slant))
    ax.set_yticks(range(len(names)), names, **look)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    texts = [fixed(x, 2) if 0.1 < reach < 100 else style.in_print(number(x, 3)) for x in weights.ravel()]
    if max(map(len, texts)) * 0.62 * style.legible(style.SMALL) < cell:
        for (row, column), text in zip(np.ndindex(weights.shape), texts, strict=True):
            color = "white" if abs(weights[row, column]) > 0.72 * reach else style.INK
            ax.text(column, row, text, ha="center", va="center_baseline", **style.words(style.SMALL, color))


def _add_color_bar(ax: Axes) -> None:
    bar = color_bar(ax, ax.images[0], "")
    bar.yaxis.set_major_locator(round_ticks(4, symmetric=True))
    bar.yaxis.set_offset_position("left")
    bar.yaxis.OFFSETTEXTPAD = 7  # clear of a number at the very top
    bar.ticklabel_format(axis="y", scilimits=(-3, 4))


def _draw_shares(ax: Axes, shares: Floats, count: int) -> None:
    """``count`` components are known; the last column of ``shares`` may hold many, or those beyond."""
    key, steps, bottoms = Key(), np.arange(len(shares)), shares.cumsum(axis=1) - shares
    roomy = width_of(ax) / len(steps) > 33
    for j, color in enumerate((style.BLUE, style.ORANGE, style.GREEN, style.FAINT)[: shares.shape[1]]):
        ax.bar(steps, shares[:, j], 0.9, bottoms[:, j], color=color, edgecolor="white", linewidth=0.5)
        name = say("plot.other_components") if j == shares.shape[1] - 1 != count - 1 else f"PC{j + 1}"
        key.add(name, color=color, marker="s", markersize=7)
        for step in steps[(shares[:, j] > 0.07) & roomy]:
            middle, look = (
                bottoms[step, j] + shares[step, j] / 2,
                style.words(style.SMALL, style.INK if j else "white"),
            )
            ax.text(step, middle, fixed(100 * shares[step, j], 1), ha="center", va="center_baseline", **look)
    ax.set(xlim=(-0.55, len(steps) - 0.45), ylim=(0, 1))
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    title_axes(ax, say("plot.steps"), "")
    ax.set_title(say("plot.share_axis"), **style.words(style.LARGE))
    key.draw(ax)
