"""The lesson's text. Its printed arithmetic is redone here, from the printed numbers alone."""

import itertools
import math
import re
import subprocess
import sys
import unicodedata
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from command_line import succeed
from refusals import refused
from said import Said
from scipy import sparse

from eigenlens import InputError, explain, load, merge, pca, pca_from_matrix, plot
from eigenlens._fit.model import fit_of
from eigenlens._text import Message, say, speaking
from eigenlens.plot._heat_map import weights_alone
from eigenlens.plot._rendering import drawn


def told(result, **choices):
    """The lesson's text, with the messages that were made for it and for its figures."""
    made = []
    with mock.patch.object(Message, "__init__", lambda self, *_: made.append(self), create=True):
        return Said(str(explain(result, **choices)), made)


def correlated(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) + rng.normal(size=(n, p))


def worked_lines(lesson):
    """The equations that have the table's numbers in them."""
    general = [say(f"lesson.{key}") for key in ("formula", "loading.first_route", "loading.second_route")]
    blocks = re.findall(r"(?<=\n\n)  (\S.*)\n((?:    \S.*\n)+)", f"{lesson}\n".replace("\n        ", " "))
    return [line.strip() for label, block in blocks if label not in general for line in block.splitlines()]


def ends(lesson, start):
    """What each worked line that begins so comes to."""
    return [evaluated(line.split(" = ")[-1]) for line in worked_lines(lesson) if line.startswith(start)]


def verdicts(text):
    """Whether each identity in the last table holds."""
    rows = re.findall(r" (\S+) +\d\.\de[+-]\d\d +(\S+)$", text, re.MULTILINE)
    return {identity: answer == say("lesson.check.yes") for answer, identity in rows}


def evaluated(side):
    """The value of one side of an equation, or None if it holds a symbol."""
    side = re.sub(r" \[\d[^]]*\]|, …|…, |, p$", "", side)
    side = re.sub(r"\(([^()]*)\)ᵀ", r"array([\1])", side)
    side = re.sub(r"√([\d.]+(?:e[+-]\d+)?)", r"√(\1)", re.sub(r"cos ([\d.]+)°", r"cos(\1)", side))
    side = side.replace("ln", "log").replace("√", "sqrt")
    for sign, python in zip("−×²³", ["-", "*", "**2", "**3"], strict=True):
        side = side.replace(sign, python)
    if not re.fullmatch(r"(array|sqrt|log|cos|e[+-]|[-+*/()\[\]\d., ])+", side):
        return None
    functions = {"array": np.array, "sqrt": math.sqrt, "log": math.log}
    return eval(side, {**functions, "cos": lambda a: math.cos(math.radians(a))})


def positive(n=30):
    return pd.DataFrame(np.exp(correlated(n, 4) / 2) * [1e-3, 5, 4000, 70], columns=list("abcd"))


def with_gaps(n=40):
    return np.where(np.random.default_rng(1).random((n, 4)) < 0.15, np.nan, correlated(n, 4))


RESULTS = {
    "plain": lambda: pca(correlated(6, 4)),
    "scaled": lambda: pca(correlated(40, 9) * np.arange(1, 10), scale=True),
    "weighted": lambda: pca(correlated(5, 3), weights=[1, 3, 2, 5, 1]),
    "weighted-and-scaled": lambda: pca(correlated(30, 8), scale=True, weights=np.linspace(0, 2.5, 30)),
    "few-kept": lambda: pca(correlated(50, 5), 2),
    "wide": lambda: pca(correlated(8, 60)),
    "sparse": lambda: pca(sparse.csr_array(np.maximum(correlated(60, 7), 0)), 3),
    "huge-units": lambda: pca(correlated(12, 3) * 1e30),
    "tiny-units": lambda: pca(correlated(12, 3) * 1e-30),
    "gaps-and-extra-rows": lambda: pca(
        np.where(np.eye(20, 4), np.nan, correlated(20, 4)),
        supplementary_rows=[5],
        exclude_rows=[6],
        missing="drop",
    ),
    "two-variables": lambda: pca(correlated(9, 2) * [3, -1]),
    "two-unlike-variables": lambda: pca(correlated(9, 2) * [300, 1]),
    "logged": lambda: pca(positive(), log=True),
    "per-and-log1p": lambda: pca(positive(), per="d", log1p=True, scale=True),
    "pareto": lambda: pca(positive(), log=["c"], scale="pareto", column_weights=[2, 0.5, 3, 1.5]),
    "column-weights": lambda: pca(correlated(9, 3), column_weights=[2, 0.5, 3]),
    "sampling": lambda: pca(positive(), log=True, weights=np.arange(30) + 500, weight_kind="sampling"),
    "robust": lambda: pca(np.vstack([correlated(60, 3), np.full((4, 3), 40)]), robust=True),
    "imputed": lambda: pca(with_gaps(), 2, scale=True, missing="impute"),
    "pairwise": lambda: pca(with_gaps(), missing="pairwise"),
    "roots": lambda: pca(positive(), prepare=["sqrt"]),
    "whole-rows": lambda: pca(positive(), prepare=["snv"]),
    "top": lambda: pca(positive(), prepare=["log", "top:3"]),
    "mixed": lambda: pca(positive().assign(kind=list("xyz") * 10), mixed=True),
    "polychoric": lambda: pca(np.digitize(correlated(90, 4), [-1, 0, 1]), polychoric=True),
    "textbook": lambda: pca_from_matrix([[5, 2], [2, 2]]),
    "given-and-scaled": lambda: pca_from_matrix(np.cov(correlated(30, 8).T), 3, scale=True, n_rows=30),
    "merged": lambda: merge(pca(positive()[:12], log=True), positive()[12:]),
}


@pytest.mark.parametrize(
    ("case", "component"),
    [
        *zip(RESULTS, itertools.cycle([1, 2])),
        ("two-variables", 2),
        ("two-unlike-variables", 1),
        ("textbook", 1),
    ],
)
def test_the_printed_numbers_add_up(case, component):
    lesson, checked = explain(RESULTS[case](), component=component), 0
    assert not re.search(r"(?i)\b(nan|inf)\b", str(lesson))
    for line in worked_lines(lesson):
        assert "≈" not in line.replace("≈ cos", "") or case in ("imputed", "pairwise", "polychoric"), line
        line = line.partition(" ≈ ")[0] if line.startswith("(X_C") else line
        values = [value for side in re.split(" [=≈] ", line) if (value := evaluated(side)) is not None]
        for left, right in itertools.pairwise([] if ", p =" in line else values):
            # Each factor is rounded to four decimals, and an angle to a tenth of a degree.
            factors = [abs(float(each)) for each in re.findall(r"\d+\.\d+(?:e[+-]\d+)?", line)]
            slack = (1e-3 if "cos" in line else 1e-4) * sum(factors)
            np.testing.assert_allclose(left, right, rtol=2e-4, atol=slack, err_msg=line)
            checked += 1
    assert checked >= 14


def test_the_numbers_are_those_of_numpy(marks):
    values, vectors = np.linalg.eigh(marks.cov())
    scores = (marks - marks.mean()) @ (vectors[:, -2] * np.sign(vectors[:, -2].sum()))
    lesson = told(pca(marks), row="B", variable="国語", component="PC2")
    assert lesson["lesson.projection.reading"]["score"] == f"{scores['B']:.4f}"
    assert lesson["lesson.loading.reading"]["loading"] == f"{scores.corr(marks['国語']):.4f}"
    assert f"= {values[-2]:.4f} = λ₂" in lesson.text
    assert ends(lesson.text, ("λ₂ u₁₂", "Cov")) == pytest.approx([scores.cov(marks["国語"])] * 2, abs=1e-4)
    assert ends(lesson.text, "λ₂³") == pytest.approx([values[-2] ** 3 / (values**3).sum()], abs=1e-4)


def test_a_weight_is_that_many_copies_of_the_row(marks):
    weights = [1, 3, 2, 1, 1, 4]
    lessons = [
        explain(result, row="C", variable="理科")
        for result in (pca(marks, weights=weights), pca(marks.loc[marks.index.repeat(weights)]))
    ]
    sums = [[line.split(" = ")[-1] for line in worked_lines(each) if "X_C" not in line] for each in lessons]
    assert sums[0] == sums[1]


def test_the_steps_come_in_order_and_end_with_the_check(marks):
    text = str(explain(pca(marks)))
    steps = "setting turning eigen projection scores maps covariance loading angle attention output check"
    titles = re.findall(r"(?:\d\. )?(.+)\n-{5,}\n", text)
    assert titles == [say(f"lesson.{step}.title") for step in steps.split()]
    assert list(verdicts(text).values()) == [True] * 8
    assert say("lesson.turning.how")[:20] not in text


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_text_fits_a_terminal(lang):
    for line in str(explain(pca(correlated(100, 30), scale=True), lang=lang)).splitlines():
        widths = [
            2 if unicodedata.east_asian_width(c) in "WF" else 1 - bool(unicodedata.combining(c)) for c in line
        ]
        assert sum(widths) <= 80, line
        assert not line.startswith(("、", "。", "）", "」"))


def test_a_value_far_from_zero_keeps_the_digits_that_differ():
    table = np.array([[1, 2], [3, 1], [5, 6], [7, 7]]) * [1e-5, 1] + [1000, 0]
    line = worked_lines(explain(pca(table), row=0, variable="x1"))[0]
    assert evaluated(line.split(" = ")[1]) == pytest.approx(-3e-5, rel=1e-4)


def test_cubes_that_overflow_are_not_worked_out():
    lesson = told(pca(correlated(12, 3) * 1e120))
    assert "lesson.output.out_of_range" in lesson
    assert not re.search(r"\b(nan|inf)\b| = *$", lesson.text, re.MULTILINE)


@pytest.mark.parametrize(("component", "change"), [(1, "same"), (2, "loses")])
def test_a_share_that_rounds_to_nothing_is_still_said_to_fall(component, change):
    shares = told(pca_from_matrix([[1e6, 0], [0, 1]]), component=component)[f"lesson.output.{change}"]
    expected = {1: ["100.0%", "100.0%"], 2: ["0.0001000%", "1.000e-16%"]}[component]
    assert [shares[each].values["source"] for each in ("before", "after")] == expected


def test_pairwise_gaps_are_owned_up_to():
    lesson = told(pca(np.where(np.eye(12, 4), np.nan, correlated(12, 4)), missing="pairwise"))
    assert not lesson.lacks("lesson.pairwise", "lesson.check.across_gaps")
    assert lesson["lesson.by_pairwise_rows"] == {"count": 8}


@pytest.mark.parametrize("missing", ["impute", "pairwise"])
def test_after_gaps_only_the_fits_own_loading_has_an_equals_sign(missing):
    result = pca(with_gaps(), scale=True, missing=missing)
    lines = [line for line in worked_lines(explain(result, variable="x1")) if line.startswith("r₁₁")]
    assert [line[4] for line in lines] == ["=", "≈"]
    assert lines[0].endswith(f"= {result.loadings.iloc[0, 0]:.4f}".replace("-", "−"))


def test_a_filled_cell_is_not_shown_as_given():
    table = with_gaps()
    row, column = np.argwhere(np.isnan(table))[0]
    result = pca(table, missing="impute")
    gap = re.escape(say("lesson.setting.gap"))
    assert re.search(rf"x{column + 1} +{column + 1} +{gap} ", str(explain(result, row=row)))
    assert "lesson.setting.gap" not in told(result)


def test_pairs_without_a_complete_row_are_worked_from_the_matrix():
    table = np.where(np.arange(30)[:, None] % 3 == np.arange(3), np.nan, correlated(30, 3))
    assert "lesson.opening_of_matrix" in told(pca(table, missing="pairwise"))


def test_the_fits_warnings_are_repeated_in_the_lessons_language():
    result = pca(np.where(np.eye(20, 3), np.nan, correlated(20, 3)))
    (warning,) = (note.message for note in result.notes if note.code == "rows-dropped")
    with speaking("ja"):
        expected = say(warning.key, **warning.values)
    assert "".join(expected.split()) in "".join(str(explain(result, lang="ja")).split("\n\n")[3].split())


def test_the_worked_cell_starts_as_it_was_typed():
    table = pd.DataFrame({"a": [12, 30, 7, 55], "b": [3, 8, 9, 4], "people": [40, 25, 10, 80]})
    lines = worked_lines(explain(pca(table, per="people", log="a"), row=1, variable="a"))
    assert lines[0].startswith("b₁ = ln(30 / 25) = 0.1823")
    assert evaluated(lines[1].split(" = ")[-1]) == pytest.approx(
        np.log(1.2) - np.log(table.a / table.people).mean(), abs=1e-4
    )


def test_sampling_weights_are_rescaled_in_the_open(marks):
    text = str(explain(pca(marks, weights=[10, 30, 20, 10, 10, 40], weight_kind="sampling"), row="B"))
    assert "n = 120² / 3200 = 4.5000" in text
    assert "w₂ = 30 × 4.5000 / 120 = 1.1250" in text


@pytest.mark.slow
@pytest.mark.parametrize("batches", [1, 3])
def test_the_chosen_row_is_a_term_of_every_sum(batches):
    from dask import array

    table = correlated(45, 3)
    lines = worked_lines(explain(pca(array.from_array(table, (45 // batches, 3))), row=31, variable="x2"))
    entry = f"{abs(table[31, 1] - table[:, 1].mean()):.4f}"
    for start in "X_C f₂", "x̆₂ᵀ y₁", "x̆₂ᵀ x̆₂":
        assert entry in next(line for line in lines if line.startswith(start))
    assert next(line for line in lines if line.startswith("X_C f₂")).count("…") == 2


def test_a_textbook_exercise_is_solved_in_full():
    lesson = told(pca_from_matrix([[5, 2], [2, 2]]), variable="x1")
    text = " ".join(lesson.text.split())
    assert "λ² − 7 λ + 6 = 0" in text
    assert "= (0.8944, 0.4472)ᵀ" in text
    assert "= (−0.4472, 0.8944)ᵀ" in text
    assert f"= {math.sqrt(24) / 5:.4f} ≈ cos {math.degrees(math.asin(0.2)):.1f}°" in text
    assert not re.search(r"\bn = ", text)
    assert say("lesson.by_rows") not in text
    assert "lesson.turning.text_of_matrix" in lesson


@pytest.mark.parametrize(
    "matrix",
    [
        [[4]],
        [[2, 0], [0, 2]],
        [[2, 0], [0, 3]],
        [[1, -1], [-1, 1]],
        [[3, 0], [0, 0]],
        [[1, 0.71, 0.71], [0.71, 1, 0], [0.71, 0, 1]],
        [[5e200, 2e200], [2e200, 2e200]],
    ],
    ids=["one", "tied", "diagonal", "singular", "constant", "indefinite", "huge"],
)
def test_any_matrix_gets_a_page(matrix, undrawn):
    result = pca_from_matrix(matrix)
    for component, lang in zip(result.eigenvalues.index, itertools.cycle(["en", "ja"])):
        lesson = explain(result, component=component, lang=lang)
        assert not re.search(r"(?i)\b(nan|inf|infinity)\b", f"{lesson}{lesson._repr_html_()}")


def test_a_saved_model_gets_the_lesson_of_its_matrix(marks, tmp_path):
    pca(marks, 2).save(tmp_path / "model.json", mergeable=True)
    of_model, of_matrix = load(tmp_path / "model.json"), pca_from_matrix(marks.cov(), 2, n_rows=6)
    assert worked_lines(explain(of_model)) == worked_lines(explain(of_matrix))


@pytest.mark.parametrize("n_rows", [None, 40])
def test_the_figures_of_a_matrix_state_n_only_if_it_was_given(n_rows):
    result = pca_from_matrix([[5, 2], [2, 2]], n_rows=n_rows)
    with drawn(plot.spaces, result, variable="x1") as figure:
        assert figure.axes[1].get_title() == say("plot.data_space", size="⁴⁰" if n_rows else "ⁿ")
        # The lengths are the roots of 39 × 5 and 39 × 6.
        lengths = say("plot.spaces_scaling", column="14", scores="15.3")
        assert figure.texts[0].get_text() == (lengths if n_rows else say("lesson.angle.small_print"))
    with drawn(plot.attention, result) as figure:
        np.testing.assert_allclose(figure.axes[0].images[0].get_array(), [[5, 2], [2, 2]])


def test_a_large_heat_map_holds_the_chosen_variable():
    result = pca(correlated(80, 60), 2)
    weakest = int(result.communalities.argmin())
    with drawn(weights_alone, fit_of(result), k=weakest) as figure:
        names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
        assert len(names) <= 25
        assert names[round(figure.axes[0].patches[0].get_y() + 0.5)] == f"x{weakest + 1}"


def test_a_row_that_cannot_be_followed_is_refused_with_a_remedy():
    table = np.where(np.arange(30)[:, None] % 3 == np.arange(3), np.nan, correlated(30, 3))
    table[0] = 1
    for result, key in (pca(table, missing="pairwise"), "too_few_rows"), (pca_from_matrix([[5]]), "no_rows"):
        with refused(f"lesson.{key}") as caught:
            explain(result, row=0)
        assert [each.arguments for each in caught.value.remedies] == [("--unset", "row")]
    succeed("explain", "-", "--matrix", "--row", "0", "--unset", "row", stdin="a,b\n5,2\n2,2\n")


@pytest.mark.parametrize(("component", "extreme"), [(1, max), (2, max), (4, min)])
def test_the_variance_is_extreme_at_the_eigenvector(marks, component, extreme):
    turns = re.findall(
        r"^  \S+°( \(u.\))? +([\d.]+) .*cos = (\S+)\)$",
        str(explain(pca(marks), component=component, variable="数学")),
        re.MULTILINE,
    )
    mark, variance, cosine = extreme(turns, key=lambda turn: float(turn[1]))
    assert mark
    assert float(variance) == pytest.approx(np.linalg.eigvalsh(marks.cov())[-component], abs=1e-4)
    scores = pca(marks).scores[f"PC{component}"]
    assert evaluated(cosine) == pytest.approx(scores.corr(marks["数学"]), abs=1e-4)


def test_japanese_has_one_word_for_each_thing(marks):
    text = str(explain(pca(marks), lang="ja")).replace("\n", "")
    assert not re.search(r"行「|第 ?\d+ ?主成分|固有値の [\d.]+ 倍|orthonormal|score-variance", text)


def test_a_name_cannot_steer_the_terminal_or_become_a_formula(marks):
    name = "\x1b[2J\x1fu_1\x1f{k}"
    text = str(explain(pca(marks.rename(columns={"国語": name})), variable=name))
    assert r"\x1b[2J\x1fu_1\x1f{k}" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("choice", "named"),
    [({"row": "Z"}, "Z"), ({"variable": "国"}, "国語"), ({"component": 5}, "PC4"), ({"lang": "fr"}, "'ja'")],
)
def test_a_wrong_choice_is_refused_with_the_alternatives(marks, choice, named):
    with pytest.raises(InputError) as caught:
        explain(pca(marks), **choice)
    assert named in repr(caught.value.args[0].values)


def test_a_page_keeps_the_language_of_its_lesson(marks, tmp_path, undrawn, text_of):
    explain(pca(marks), lang="ja").save(tmp_path / "lesson.html")
    with speaking("ja"):
        assert say("lesson.turning.how") in text_of(tmp_path / "lesson.html")


def test_data_changed_since_the_lesson_is_not_drawn(tmp_path):
    table = correlated(10, 3)
    lesson = explain(pca(table))
    table[0] += 1
    with refused("fit.data_changed"):
        lesson.save(tmp_path / "lesson.html")
    assert not list(tmp_path.iterdir())


def test_a_row_without_a_label_is_not_called_nan(marks):
    text = str(explain(pca(marks.set_axis(pd.Index([None, *"BCDEF"], dtype="str")))))
    assert say("report.unnamed") in text
    assert not re.search(r"\bnan\b", text)


@pytest.mark.slow
def test_the_text_needs_no_matplotlib():
    code = "import sys, eigenlens as e; str(e.explain(e.pca([[1, 2], [3, 1], [4, 6]]))); print(*sys.modules)"
    assert "matplotlib" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_a_cell_is_shown_as_typed_after_some_variables_were_picked():
    table = positive()
    result = pca(table, prepare=["log", "top:2"])
    variable = result.variables[-1]
    cell, value = worked_lines(explain(result, row=3, variable=variable))[0].split(" = ")[1:]
    assert [evaluated(cell), evaluated(value)] == pytest.approx([np.log(table[variable][3])] * 2, abs=1e-4)


def test_after_imputation_the_identities_of_the_matrix_and_of_a_row_hold():
    holds = verdicts(str(explain(pca(with_gaps(), scale=True, missing="impute"))))
    assert [holds[say(f"lesson.identity.{each}")] for each in ("eigen", "length", "dual")] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("variances", "shape"), [([2, 2], "level"), ([2, 1, 2], "level tied"), ([3, 2], "first")]
)
def test_only_a_distinct_eigenvalue_is_a_peak(variances, shape):
    lesson = told(pca_from_matrix(np.diag(variances)), variable="x1")
    (found,) = (each for each in ("level", "tied", "first") if f"lesson.turning.{each}" in lesson)
    assert found in shape.split()
    assert ("lesson.turning.any_will_do" in lesson) == (shape != "first")


def test_small_numbers_keep_enough_digits_to_recompute_the_loading():
    spectra = np.outer(np.linspace(-0.6, 0.6, 20), np.linspace(0.01, 0.13, 90)) + correlated(20, 90) / 1000
    line = next(line for line in worked_lines(explain(pca(spectra, 2))) if line.startswith("r"))
    _, formula, loading = line.split(" = ")
    assert evaluated(formula) == pytest.approx(evaluated(loading), abs=1.2e-4)


def test_a_row_without_a_label_is_given_by_its_line_at_every_mention(tmp_path):
    pd.DataFrame(correlated(12, 3), columns=list("abc")).to_csv(path := tmp_path / "t.csv", index=False)
    lesson = told(pca(path, exclude_rows=[1]), row=5)
    mentions = {
        each.values["row"]
        for each in lesson.messages
        if each.key.startswith("lesson.") and "row" in each.values
    }
    assert mentions == {say("findings.line", row=say("summary.quoted", name="5"), line=7)}
    for row in 0, 2, 5:  # in the table of scores
        assert f"\n  {say('findings.line', row=str(row), line=row + 2)} " in lesson.text


@pytest.mark.parametrize(("n", "p"), [(6, 4), (30, 12)])
def test_bars_are_said_to_be_a_part_only_if_they_are(n, p):
    lesson = told(pca(correlated(n, p)))
    assert [f"lesson.{step}.some" in lesson for step in ("scores", "maps")] == [n > 9] * 2


def test_the_matrix_is_written_in_one_format_and_so_is_symmetric():
    matrix = pd.DataFrame(
        [[1.1, 0.0512345, 0.5], [0.0512345, 1.2, 0.7], [0.5, 0.7, 1]], list("abc"), list("abc")
    )
    lines = str(explain(pca_from_matrix(matrix))).splitlines()
    rows = [cells[2:] for line in lines if len(cells := line.split()) == 5 and cells[0] in matrix]
    assert rows == [[f"{entry:.6f}" for entry in row] for row in matrix.to_numpy()]


@pytest.mark.slow
def test_rows_set_aside_are_given_by_their_lines_and_do_not_crowd_the_projection(tmp_path):
    table = np.random.default_rng(0).uniform(size=(60, 3))
    table[:6] += 100
    pd.DataFrame(table, columns=list("abc")).to_csv(path := tmp_path / "t.csv", index=False)
    result = pca(path, robust=True)
    lines = told(result)["findings.lines"]
    assert (lines["first"], lines["last"]) == (2, 7)
    with drawn(plot.projection, result) as figure:
        assert np.ptp(figure.axes[0].get_xlim()) < 10
