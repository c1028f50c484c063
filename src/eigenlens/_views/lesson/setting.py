"""Where the lesson starts: its symbols, how a cell as typed becomes a coordinate, and the matrix S."""

import math
from collections.abc import Iterable

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import Format, number, trimmed
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.digits import precise, precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.row_sums import RowSums
from eigenlens._views.lesson.wording import Wording, step, subscript, table
from eigenlens._views.lesson.worked_sums import amount, bracketed, entry_of_matrix
from eigenlens._views.pages.document import CaptionedTable, Element, Paragraph, symbol

_SYMBOLS = {
    "sizes": "n, p",
    "indices": "i, k, l, j",
    "sum": "Σ_k",
    "transpose": "a^T",
    "inner_product": "⟨a, b⟩",
    "length": "‖a‖",
    "variance": "V[a]",
    "covariance": "Cov[a, b]",
    "entry": "s_{kl}, s_{kk}",
    "row": "x, x_k",
    "axes": "f_k, x̆_k",
    "eigenvector": "u_j, u_{kj}",
    "eigenvalue": "λ_j",
    "scores": "y_j",
    "loading": "r_{kj}",
    "output": "z_k",
}


def setting(d: Derivation, words: Wording) -> list[Element]:
    symbols = [[symbol(source), words.tell(f"symbols.{key}")] for key, source in _SYMBOLS.items()]
    head = [say("lesson.symbols.symbol"), say("lesson.symbols.meaning")]
    centred = "b_k" if d.fit.recipe else "a_k"
    general = [
        *_preparing(d, f"a_{words.k}", "q", f"b_{words.k}"),
        f"x_k = {_scaled(d, f'{centred} − m_k', 'd_k', 'g_k')}",
    ]
    covariance = rf"S {words.sign} \frac{{X_C^T {words.W}X_C}}{{n − 1}}"
    kind = "_polychoric" if d.fit.estimate.latent else "" if d.fit.estimate.exact else "_across_gaps"
    sizes = f"n = {amount(d.basis.weight)}, p = {d.p}" if d.fit.n_rows else f"p = {d.p}"
    worked, tables = (_worked_cell(d, d.rows), [_row_table(d, d.rows, words)]) if d.rows else ([], [])
    if not d.fit.estimate.observed:
        general, worked = _standardising(d)
    if d.rows and d.fit.method.weights == "sampling":
        general += [r"n = \frac{(Σ_i v_i)^2}{Σ_i v_i^2}", r"w_i = v_i \frac{n}{Σ_i v_i}"]
        worked += _rescaling(d, d.rows)
    return [
        Paragraph(_origin(d, words)),
        CaptionedTable(say("lesson.symbols.caption"), head, symbols, worded=(1,)),
        Paragraph(words.either("setting.spaces")),
        *step(words.tell(f"setting.matrix{kind}"), [*general, covariance], [*worked, sizes], *tables),
        _matrix_table(d, words),
    ]


def _origin(d: Derivation, words: Wording) -> str:
    """How the table became X_C and S."""
    fit, recipe, scaling = d.fit, d.fit.recipe, d.basis.centring.scaling
    if not fit.estimate.observed:
        kind = "standardised" if _was_standardised(d) else scaling.matrix
        return joined(
            words.tell(f"setting.given_{kind}", ckl=symbol("c_{kl}")), words.tell("setting.any_table")
        )
    parts = [] if d.rows else [words.tell("setting.merged" if fit.estimate.pooled else "setting.no_rows")]
    parts.append(words.tell("setting.typed"))
    if recipe:
        parts += [say("lesson.setting.recipe"), *recipe.sentences(), words.tell("setting.prepared")]
        parts += [words.tell("setting.per", column=column) for column in recipe.beside.numbers]
        parts += [words.tell("setting.whole_rows")] if recipe.reads_whole_rows else []
    centring = "standardised" if scaling.power == 1 else "pareto" if scaling.power else "centred"
    parts.append(words.tell(f"setting.{centring}"))
    parts += [] if scaling.weights is None else [words.tell("setting.column_weights")]
    parts.append(words.tell("setting.polychoric" if fit.estimate.latent else f"setting.{scaling.matrix}"))
    if fit.method.weights:
        parts.append(words.tell(f"setting.{fit.method.weights}" if d.rows else "setting.weights_in_matrix"))
    parts += [words.tell("setting.robust")] if fit.method.robust else []
    return joined(*parts)


def _preparing(d: Derivation, typed: str, denominator: str, prepared: str) -> list[str]:
    """What is done to a cell of the chosen variable before it is centred, if one cell is enough to tell."""
    recipe = d.fit.recipe
    if not recipe or recipe.reads_whole_rows:
        return []
    value = recipe.formula(d.pair.variable, typed, lambda cell, _: rf"\frac{{{cell}}}{{{denominator}}}")
    return [f"{prepared} = {value}"]


def _scaled(d: Derivation, difference: str, deviation: str, weight: str) -> str:
    scaling = d.basis.centring.scaling
    if scaling.power:
        divisor = deviation if scaling.power == 1 else rf"\sqrt{{{deviation}}}"
        difference = rf"\frac{{{difference}}}{{{divisor}}}"
    if scaling.weights is None:
        return difference
    return rf"{difference if scaling.power else f'({difference})'} × \sqrt{{{weight}}}"


def _worked_cell(d: Derivation, rows: RowSums) -> list[str]:
    k, centring = d.pair.k, d.basis.centring
    value, mean = (_measured(d, k, each[k]) for each in (rows.row.cells, centring.mean))
    lines = []
    if np.isfinite([rows.typed[k], rows.denominator]).all():
        steps = _preparing(d, _typed(d, k, rows.typed[k]), _in_full(rows.denominator), f"b_{k + 1}")
        lines = [f"{line} = {value}" if not line.endswith(f"= {value}") else line for line in steps]
    weight = "" if centring.scaling.weights is None else amount(centring.scaling.weights[k])
    scaled = _scaled(d, f"{value} − {bracketed(mean)}", precise(centring.std[k]), weight)
    return [*lines, f"x_{k + 1} = {scaled} = {precise(rows.x[k])}"]


def _rescaling(d: Derivation, rows: RowSums) -> list[str]:
    """From the sampling weights as typed to n, and to one row's weight."""
    n, term = d.basis.weight, min(rows.terms, key=lambda each: not each.chosen)
    factor = d.fit.rows().selection.sampling_factor or 1.0
    whole = n / factor
    total, squares, typed = map(_in_full, (whole, whole * (whole / n), term.weight / factor))
    return [
        rf"n = \frac{{{bracketed(total)}^2}}{{{squares}}} = {precise(n)}",
        rf"w_{term.index + 1} = {bracketed(typed)} × \frac{{{precise(n)}}}{{{total}}}"
        f" = {precise(term.weight)}",
    ]


def _was_standardised(d: Derivation) -> bool:
    """Whether a covariance matrix was given, and turned into correlations."""
    correlations_given = "std" in d.fit.unknown or (d.fit.call and d.fit.call.options.std is not None)
    return d.basis.centring.scaling.standardises and not correlations_given


def _standardising(d: Derivation) -> tuple[list[str], list[str]]:
    """The formula that turns a given covariance into a correlation, and one entry worked out."""
    if not _was_standardised(d):
        return [], []
    k, std = d.pair.k, d.basis.centring.std
    other = next((each for each in d.shown if each != k and std[each]), k)
    given, first, second = map(
        entry_of_matrix, (d.s[other] * std[k] * std[other], std[k] ** 2, std[other] ** 2)
    )
    worked = rf"\frac{{{given}}}{{\sqrt{{{first}}} × \sqrt{{{second}}}}} = {precise(d.s[other])}"
    general = r"s_{kl} = \frac{c_{kl}}{\sqrt{c_{kk}} \sqrt{c_{ll}}}"
    return [general], [f"s_{subscript(k + 1, other + 1)} = {worked}"]


def _measured(d: Derivation, k: int, value: float) -> str:
    """With enough decimals for its distance from the mean to have four or five significant digits."""
    return trimmed(number(value, 6, spread=min(d.basis.centring.std[k], 10), grouped=False))


def _measured_column(d: Derivation, values: Floats) -> list[str]:
    return _in_one_format(values[d.shown], (_measured(d, k, values[k]) for k in d.shown))


def _in_one_format(values: Floats, alone: Iterable[str]) -> list[str]:
    """With the most decimals that any of the values has when it is written ``alone``."""
    texts = list(alone)
    if any("e" in text for text in texts):
        return precise_column(values)
    return list(map(Format(max(len(text.partition(".")[2]) for text in texts)), values))


def _in_full(value: float) -> str:
    """For a number that is divided or logged, where the digits count and not the decimals."""
    return trimmed(number(value, 7, grouped=False))


def _typed(d: Derivation, k: int, value: float) -> str:
    if math.isnan(value):
        return say("lesson.setting.gap")
    return _in_full(value) if d.fit.recipe else _measured(d, k, value)


def _row_table(d: Derivation, rows: RowSums, words: Wording) -> CaptionedTable:
    centring, shown = d.basis.centring, d.shown
    filled = not np.isfinite([*rows.typed, rows.denominator]).all()
    columns = {"a_k": [_typed(d, k, rows.typed[k]) for k in shown]}
    if d.fit.recipe or filled:
        title = "b_k" if d.fit.recipe else say("lesson.setting.as_filled")
        columns[title] = _measured_column(d, rows.row.cells)
    columns["m_k"] = _measured_column(d, centring.mean)
    if centring.scaling.power:
        columns["d_k"] = precise_column(centring.std[shown])
    if centring.scaling.weights is not None:
        columns["g_k"] = list(map(amount, centring.scaling.weights[shown]))
    columns["x_k"] = precise_column(rows.x[shown])
    caption = joined(
        words.tell("setting.table"),
        say("lesson.setting.filled") if filled else "",
        "" if rows.is_fitted else say("lesson.setting.not_fitted"),
    )
    return _by_variable(d, caption, columns)


def _matrix_table(d: Derivation, words: Wording) -> CaptionedTable:
    """In one format throughout, so that it is seen to be symmetric."""
    entries, size = d.columns[d.shown].T.ravel(), len(d.shown)
    texts = _in_one_format(entries, map(entry_of_matrix, entries))
    columns = {f"s_{subscript('k', k + 1)}": texts[i * size :][:size] for i, k in enumerate(d.shown)}
    return _by_variable(d, words.tell("setting.matrix_table"), columns)


def _by_variable(d: Derivation, caption: str, columns: dict[str, list[str]]) -> CaptionedTable:
    part = say("lesson.setting.part", shown=len(d.shown), p=d.p) if len(d.shown) < d.p else ""
    numbered = {"k": [str(k + 1) for k in d.shown]} | columns
    return table(joined(caption, part), "variable", [d.fit.names[k] for k in d.shown], numbered)
