"""The small figures of the lesson's steps that ``eigenlens.plot`` has no figure for."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from eigenlens._analysis import Analysis
from eigenlens._engine.matrices import Floats
from eigenlens._geometry.overview import most_telling
from eigenlens._lesson.derivation import Derivation, sample_of_pairs
from eigenlens._model import fit_of
from eigenlens._pages.number_formats import number
from eigenlens._text import say
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import drawing_on, dress, title_axes
from eigenlens.plot._dots import dots
from eigenlens.plot._key import Key

_MOST_BARS = 12
_MOST_DOTS = 2000
_MOST_COMPONENTS = 6


def scores(_: Analysis, numbers: Derivation) -> Axes:
    labels, values, marked = _leading_scores(numbers)
    with drawing_on(None, 0.2 * len(values) + 0.2, 3.6) as ax:
        _bars(ax, values, marked, labels)
        for side in -1, 1:
            ax.axvline(side * np.sqrt(numbers.value), color=style.MUTED, linewidth=0.7, linestyle="--")
        title_axes(ax, say("lesson.loading.axis", component=numbers.pair.component), "")
    return ax


def maps(result: Analysis, numbers: Derivation) -> Axes:
    pair = numbers.pair
    shown = np.union1d(most_telling(numbers.basis, [pair.j], _MOST_BARS), [pair.k])
    names, chosen = [fit_of(result).names[k] for k in shown], int(np.searchsorted(shown, pair.k))
    _, values, marked = _leading_scores(numbers)
    y, u = f"y_{{{pair.j + 1}}}", f"u_{{{pair.j + 1}}}"
    with drawing_on(None, max(0.17 * max(len(shown), len(values)), 1.3), 4.9) as ax:
        ax.set_axis_off()
        left, middle, right = (dress(ax.inset_axes((start, 0, 0.22, 1))) for start in (0, 0.39, 0.78))
        _bars(left, numbers.u[shown], chosen, names)
        _bars(middle, values, marked)
        _bars(right, numbers.back[shown], chosen)
        panels = (
            (left, "feature", u),
            (middle, "data", y),
            (right, "feature", rf"\lambda_{{{pair.j + 1}}} {u}"),
        )
        for panel, space, vector in panels:
            panel.set_title(say(f"lesson.maps.{space}_space"), **style.words())
            panel.set_xlabel(f"${vector}$", **style.formula())
            panel.xaxis.set_major_locator(MaxNLocator(2))
        for centre, label in (0.305, "X_C"), (0.695, r"\frac{X_C^\mathrm{T}}{n-1}"):
            look = {"arrowstyle": "-|>", "color": style.INK}
            ax.annotate("", (centre + 0.06, 0.45), (centre - 0.06, 0.45), arrowprops=look)
            ax.text(centre, 0.5, f"${label}$", ha="center", va="bottom", **style.formula(14))
    return ax


def covariance(result: Analysis, numbers: Derivation) -> Axes:
    points, k = np.column_stack([numbers.u, numbers.back]), numbers.pair.k
    ends = np.array([min(points[:, 0].min(), 0), max(points[:, 0].max(), 0)])
    ends += 0.08 * np.array([-1, 1]) * np.ptp(ends)
    with drawing_on(None, 2.2, 3.4) as ax:
        ax.plot(ends, numbers.value * ends, color=style.GREY, linewidth=0.9, zorder=1)
        key = _scatter(ax, points[:: 1 + len(points) // _MOST_DOTS], points[k], fit_of(result).names[k])
        key.add(say("lesson.covariance.slope", value=number(numbers.value)), color=style.GREY, linestyle="-")
        title_axes(ax, say("lesson.covariance.entry"), say("lesson.covariance.axis"))
        key.draw(ax)
    return ax


def loading(result: Analysis, numbers: Derivation) -> Axes:
    pair, row = numbers.pair, numbers.row
    points = sample_of_pairs(fit_of(result).rows(), numbers.basis, pair)
    kind = "scaled" if numbers.basis.centring.scaling.standardises else "centred"
    with drawing_on(None, 2.4, 3.4) as ax:
        key = _scatter(ax, points, np.array([row.score, row.centred[pair.k]]), row.label)
        variable = say(f"lesson.loading.{kind}", variable=style.short(pair.variable, 20))
        title_axes(ax, say("lesson.loading.axis", component=pair.component), variable)
        ax.set_title(f"r = {style.number(pair.loading, '.4f')}", **style.words(style.LARGE))
        key.draw(ax)
    return ax


def output(result: Analysis, numbers: Derivation) -> Axes:
    shown = np.union1d(np.arange(len(fit_of(result).components))[:_MOST_COMPONENTS], [numbers.pair.j])
    places, key = np.arange(len(shown)), Key()
    sides = (
        ("before", numbers.basis.shares, style.GREY, -0.2),
        ("after", numbers.shares_after, style.BLUE, 0.2),
    )
    with drawing_on(None, 1.9, 4.2) as ax:
        for when, shares, color, shift in sides:
            bars = ax.bar(places + shift, 100 * shares[shown], 0.38, color=color)
            ax.bar_label(bars, fmt="%.1f", padding=1, **style.words(style.SMALL))
            key.add(say(f"lesson.output.{when}"), color=color, marker="s", markersize=7)
        ax.set_xticks(places, [fit_of(result).components[j] for j in shown], **style.words())
        ax.set_xlim(-0.6, max(len(shown), 2) - 0.4)
        title_axes(ax, "", say("lesson.output.axis"))
        key.draw(ax, drop=24)
    return ax


def _leading_scores(numbers: Derivation) -> tuple[list[str], Floats, int]:
    """The first rows' labels and scores, with the chosen row's among them, and where that one stands."""
    first, row = numbers.first, numbers.row
    for place, (label, score) in enumerate(zip(first.labels, first.y, strict=True)):
        if label == row.label and abs(score - row.score) <= 1e-9 * np.sqrt(numbers.value):
            return first.labels, first.y, place
    return [*first.labels, row.label], np.append(first.y, row.score), len(first.y)


def _bars(ax: Axes, values: Floats, marked: int, names: Sequence[str] = ()) -> None:
    places = np.arange(len(values))
    ax.barh(places, values, 0.66, color=np.where(places == marked, style.VERMILION, style.BLUE).tolist())
    ax.axvline(0, color=style.MUTED, linewidth=0.7)
    ax.set_yticks(places[: len(names)], [style.short(name, 20) for name in names], **style.words())
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def _scatter(ax: Axes, points: Floats, chosen: Floats, name: str) -> Key:
    key = Key()
    for line in ax.axhline, ax.axvline:
        line(0, color=style.FAINT, linewidth=0.7, zorder=0.6)
    dots(ax, points, len(points), color=style.BLUE)
    ax.scatter(
        chosen[0], chosen[1], s=46, color=style.VERMILION, edgecolors="white", linewidths=0.7, zorder=5
    )
    key.add(style.short(name), color=style.VERMILION, marker="o")
    return key
