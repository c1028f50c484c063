"""The lesson's text. Its printed arithmetic is redone here, from the printed numbers alone."""

import itertools
import math
import re
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from eigenlens import InputError, explain, pca


def correlated(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) + rng.normal(size=(n, p))


def worked_lines(lesson):
    blocks = re.findall(r"  With your numbers\n((?:    .*\n)+)", f"{lesson}\n")
    return [line.strip() for block in blocks for line in block.replace("\n        ", " ").splitlines()]


def evaluated(side):
    """The value of one side of an equation, or None if it holds a symbol."""
    side = re.sub(r" \[[\d,]+ more terms?\]|, …|…, |, p$", "", side)
    side = re.sub(r"\(([^()]*)\)ᵀ", r"array([\1])", side)
    side = re.sub(r"√([\d.]+(?:e[+-]\d+)?)", r"√(\1)", re.sub(r"cos ([\d.]+)°", r"cos(\1)", side))
    for sign, python in zip("−×²³√", ["-", "*", "**2", "**3", "sqrt"], strict=True):
        side = side.replace(sign, python)
    if not re.fullmatch(r"(array|sqrt|cos|e[+-]|[-+*/()\[\]\d., ])+", side):
        return None
    return eval(side, {"array": np.array, "sqrt": math.sqrt, "cos": lambda a: math.cos(math.radians(a))})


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
        np.where(np.eye(20, 4), np.nan, correlated(20, 4)), supplementary_rows=[5], exclude_rows=[6]
    ),
}


@pytest.mark.parametrize("component", [1, 2])
@pytest.mark.parametrize("case", RESULTS)
def test_the_printed_numbers_add_up(case, component):
    lines, checked = worked_lines(explain(RESULTS[case](), component=component)), 0
    for line in lines:
        assert "≈" not in line.replace("≈ cos", ""), line
        values = [value for side in re.split(" [=≈] ", line) if (value := evaluated(side)) is not None]
        for left, right in itertools.pairwise([] if line.startswith("n =") else values):
            # Each factor is rounded to four decimals, and an angle to a tenth of a degree.
            factors = [abs(float(each)) for each in re.findall(r"\d+\.\d+(?:e[+-]\d+)?", line)]
            slack = (1e-3 if "cos" in line else 1e-4) * sum(factors)
            np.testing.assert_allclose(left, right, rtol=2e-4, atol=slack, err_msg=line)
            checked += 1
    assert checked >= 14


def test_the_numbers_are_those_of_numpy(marks):
    values, vectors = np.linalg.eigh(marks.cov())
    axis = vectors[:, -2] * np.sign(vectors[:, -2].sum())
    scores = (marks - marks.mean()) @ axis
    text = str(explain(pca(marks), row="B", variable="国語", component="PC2"))
    assert f"row “B” stands at {scores['B']:.4f} on PC2" in text
    assert f"= {values[-2]:.4f} = λ₂" in text
    assert f"= {values[-2]:.4f} × {axis[0]:.4f} = {scores.cov(marks['国語']):.4f}" in text
    assert f"The loading of “国語” on PC2 is {scores.corr(marks['国語']):.4f}" in text
    assert f"= {values[-2] ** 3 / (values**3).sum():.4f}" in text


def test_a_weight_is_that_many_copies_of_the_row(marks):
    weights = [1, 3, 2, 1, 1, 4]
    lessons = [
        explain(result, row="C", variable="理科")
        for result in (pca(marks, weights=weights), pca(marks.loc[marks.index.repeat(weights)]))
    ]
    ends = [[line.split(" = ")[-1] for line in worked_lines(each) if "ᵀ" not in line] for each in lessons]
    assert ends[0] == ends[1]


def test_the_steps_come_in_order_and_end_with_the_check(marks):
    text = str(explain(pca(marks)))
    titles = re.findall(r"(.+)\n-{5,}\n", text)
    topics = [
        "table",
        "projection",
        "scores",
        "map back",
        "λu",
        "correlation",
        "angle",
        "attention",
        "output",
    ]
    assert all(topic in title for topic, title in zip([*topics, "check"], titles, strict=True))
    assert len(re.findall(r"e[+-]\d\d  yes$", text, re.MULTILINE)) == 8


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
    text = str(explain(pca(correlated(12, 3) * 1e120)))
    assert "beyond the range" in text
    assert not re.search(r"\b(nan|inf)\b| = *$", text, re.MULTILINE)


def test_pairwise_gaps_are_owned_up_to():
    table = np.where(np.eye(12, 4), np.nan, correlated(12, 4))
    text = str(explain(pca(table, missing="pairwise")))
    assert "pair by pair" in text
    assert "≈ λ₁" in text
    assert "Not every identity holds" in text


def test_a_name_cannot_steer_the_terminal_or_become_a_formula(marks):
    name = "\x1b[2J\x1fu_1\x1f{k}"
    text = str(explain(pca(marks.rename(columns={"国語": name})), variable=name))
    assert r"“\x1b[2J\x1fu_1\x1f{k}”" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"row": "Z"}, "“Z”"),
        ({"variable": "国"}, "“国語”"),
        ({"component": 5}, "PC4"),
        ({"lang": "fr"}, "ja"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_alternatives(marks, choice, message):
    with pytest.raises(InputError, match=message):
        explain(pca(marks), **choice)


def test_a_page_keeps_the_language_of_its_lesson(marks, tmp_path, undrawn, text_of):
    explain(pca(marks), lang="ja").save(tmp_path / "lesson.html")
    assert "主成分負荷量はデータ空間で見た角度である" in text_of(tmp_path / "lesson.html")


def test_data_changed_since_the_lesson_is_not_drawn(tmp_path):
    table = correlated(10, 3)
    lesson = explain(pca(table))
    table[0] += 1
    with pytest.raises(InputError, match="changed"):
        lesson.save(tmp_path / "lesson.html")
    assert not list(tmp_path.iterdir())


def test_a_row_without_a_label_is_not_called_nan(marks):
    text = str(explain(pca(marks.set_axis(pd.Index([None, *"BCDEF"], dtype="str")))))
    assert "(no label)" in text
    assert not re.search(r"\bnan\b", text)


def test_the_text_needs_no_matplotlib():
    code = "import sys, eigenlens as e; str(e.explain(e.pca([[1, 2], [3, 1], [4, 6]]))); print(*sys.modules)"
    assert "matplotlib" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
