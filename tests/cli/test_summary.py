from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import succeed
from rich.cells import cell_len
from said import said

import eigenlens
from eigenlens._text import say, speaking

EXAMS = eigenlens.example("exams")
ROTATED = ["-k", 4, "--rotate", "promax"]


def summary(table, *options, columns=80):
    return succeed("analyze", "-", *options, stdin=table.to_csv(), columns=columns).out


def words(text):
    return " ".join(text.split())


def many_variables():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 4)) @ rng.normal(size=(4, 200)) + rng.normal(size=(40, 200))
    return pd.DataFrame(values, columns=[f"満足度についての長い質問 number {k}" for k in range(200)])


def test_the_variance_table_has_bars_in_proportion():
    values = np.linalg.eigvalsh(EXAMS.cov())[::-1]
    lines = [line for line in summary(EXAMS).splitlines() if "█" in line]
    assert [float(line.split()[1]) for line in lines] == pytest.approx(values[: len(lines)], rel=5e-4)
    assert lines[0].split()[2] == f"{values[0] / values.sum():.1%}"
    assert lines[1].count("█") == round(lines[0].count("█") * values[1] / values[0])


def test_strong_loadings_are_marked():
    loadings = eigenlens.pca(EXAMS).loadings.loc["国語"]
    line = next(line for line in summary(EXAMS).splitlines() if line.startswith("  国語"))
    assert line.split()[1:] == [f"{r:.3f}" + "*" * (j < 2) for j, r in enumerate(loadings)]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_columns_line_up_with_names_in_both_scripts(lang):
    names = ["国語", "mathematics", "理科 (第2回)", "ｼｬｶｲ"]
    lines = summary(EXAMS.set_axis(names, axis=1), "--lang", lang).splitlines()
    rows = [line for line in lines if line.startswith(tuple("  " + name for name in names))]
    assert len(rows) == 4
    assert len({cell_len(line.partition(".")[0]) for line in rows}) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lang", "columns", "options"),
    [("en", 40, []), ("ja", 40, ROTATED), ("ja", 80, []), ("en", 200, ROTATED)],
)
def test_a_large_analysis_stays_short_and_inside_the_terminal(lang, columns, options):
    lines = summary(many_variables(), "--lang", lang, *options, columns=columns).splitlines()
    assert max(map(cell_len, lines)) <= columns
    after_opening = lines[lines.index("") :]
    assert len(after_opening) < (200 if columns == 40 else 120)


def test_of_many_variables_the_strongest_are_shown():
    table = many_variables().set_axis([f"v{k}" for k in range(200)], axis=1)
    told = said(summary, table, "-k", 3)
    for strongest in eigenlens.pca(table, 3).loadings.abs().idxmax():
        assert f"\n  {strongest} " in told.text
    assert told["terminal.summary.some_variables"]["p"] == 200


def test_every_component_asked_for_is_shown_in_a_narrow_terminal():
    headings = [
        line for line in summary(many_variables(), "-k", 9, columns=50).splitlines() if "%" not in line
    ]
    assert any(line.endswith("  PC9") for line in headings)


def test_names_are_neither_markup_nor_control_sequences():
    text = summary(EXAMS.set_axis(["[/bold]", ":smile:", "a\x1b[2Jb", "{0}"], axis=1))
    assert "\x1b" not in text
    assert all(f"\n  {name} " in text for name in ["[/bold]", ":smile:", r"a\x1b[2Jb", "{0}"])


def test_it_opens_with_the_table_as_taken_and_ends_with_the_findings():
    told = said(summary, EXAMS, "--log", "数学", "--pareto")
    opening = words(told.text.partition("█")[0])
    first = [each.key for each in told.messages if words(each) in opening]
    assert {"findings.taken.fitted", "prepare.did_to_some.log", "summary.treatment.pareto"} < set(first)
    told = said(summary, EXAMS)
    sides = [
        {name for name in EXAMS if name in told["findings.meaning.both"][side]} for side in ("high", "low")
    ]
    assert sides == [{"数学", "理科"}, {"国語", "社会"}]
    assert told["terminal.advice.keep"]["n"] == 2


def test_a_result_that_one_column_decides_says_so():
    values = said(summary, EXAMS.assign(fee=np.arange(30) % 7 * 1000.5))["terminal.advice.dominant"]
    assert (values["column"], values["arguments"]) == ("fee", "--scale")


def test_the_clusters_means_are_tabulated():
    text = summary(EXAMS, "-k", 2, "--clusters", 3)
    means = EXAMS["数学"].groupby(eigenlens.cluster(eigenlens.pca(EXAMS, 2), 3).labels).mean()
    line = [line for line in text.splitlines() if line.startswith("  数学")][-1]
    assert list(map(float, line.split()[1:])) == pytest.approx([EXAMS["数学"].mean(), *means], abs=0.5)


def test_supplementary_columns_are_shown():
    options = ["--scale", "--supplementary", "species,body_mass_g"]
    text = succeed("analyze", "penguins.csv", *options).out
    result = eigenlens.pca("penguins.csv", scale=True, supplementary=["species", "body_mass_g"])
    assert f"body_mass_g {result.supplementary_loadings.iloc[0, 0]:.3f}" in words(text)
    assert f"species: Gentoo {result.category_means.loc[('species', 'Gentoo'), 'PC1']:.3f}" in words(text)


def test_the_language_follows_the_locale_unless_given(monkeypatch):
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    for lang, options in ("ja", []), ("en", ["--lang=en"]):
        outcome = succeed("analyze", "penguins.csv", "-k", 1, *options)
        with speaking(lang):
            assert say("terminal.summary.variance") in outcome.out
            assert say("cli.warning") in outcome.err


def test_a_rotated_table_is_sorted_with_small_weights_blank_and_communalities():
    pattern = eigenlens.rotate(eigenlens.pca(EXAMS, 2)).loadings
    lines = summary(EXAMS, "-k", 2, "--rotate", "varimax").partition(" h2\n")[2].splitlines()[:4]
    order = sorted(EXAMS, key=lambda name: (pattern.loc[name].argmax(), -pattern.loc[name].max()))
    assert [line.split() for line in lines] == [
        [name, f"{pattern.loc[name].max():.3f}*", f"{(pattern.loc[name] ** 2).sum():.3f}"] for name in order
    ]


def test_a_colour_of_codes_that_is_analysed_gets_a_warning():
    table = EXAMS.assign(room=np.arange(30) % 3).to_csv()
    assert "--categorical" in succeed("analyze", "-", "--color", "room", "--json", stdin=table).err
    outcome = succeed("analyze", "-", "--color", "room", "--categorical", "room", stdin=table)
    assert "--categorical" not in outcome.err
    assert "“room”" in outcome.out.rpartition("PC2")[2]


def test_the_workbook_has_the_groups_and_the_sorted_rotation():
    options = ["--scale", "-k", 2, "--supplementary", "species", "--rotate", "promax", "--tables", "t.xlsx"]
    succeed("analyze", "penguins.csv", *options)
    book = pd.read_excel("t.xlsx", sheet_name=None)
    species = eigenlens.example("penguins")["species"]
    for component, eta2 in book["Group tests"][["component", "eta2"]].to_numpy():
        scores = book["Scores"][component]
        assert eta2 == pytest.approx(scores.dropna().groupby(species).transform("mean").var() / scores.var())
    assert list(book["Group tests"]["component"]) == ["PC1", "PC2", "RC1", "RC2"]
    assert list(book["Rotated, sorted"])[1:] == ["RC1", "RC2", "communality"]


def test_a_matrix_has_a_summary_and_a_workbook():
    EXAMS.corr().to_csv("r.csv")
    assert "--n-rows" in succeed("analyze", "r.csv", "--matrix", "--tables", "t.xlsx").out
    book = pd.read_excel("t.xlsx", sheet_name=None, index_col=0)
    assert (list(book["Variables"]), "Scores" in book) == (["communality"], False)


@pytest.mark.slow
def test_with_a_report_a_wide_table_gets_the_recommended_count_in_both(monkeypatch):
    monkeypatch.setattr("eigenlens.plot._rendering.to_svg", lambda *_, **__: '<svg viewBox="0 0 1 1"></svg>')
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.normal(size=(25, 2)).repeat(155, axis=1) + rng.normal(size=(25, 310))
    ).add_prefix("v")
    assert "summary.count.ask" in said(summary, table)
    told = said(summary, table, "--report", "r.html")
    carried = next(each for each in told.messages if each.key == "findings.count.carried")
    assert carried.values["k"] == 2
    assert carried in Path("r.html").read_text("utf-8")
