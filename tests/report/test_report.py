"""What a report holds, and that its captions and tables agree with its findings."""

import re

import numpy as np
import pandas as pd
import pytest
from planted import two_groups_of_variables
from said import said
from scipy import sparse

import eigenlens
from eigenlens import InputError, pca
from eigenlens._text import speaking

planted = pytest.fixture(two_groups_of_variables, name="planted")


def test_the_findings_come_first_and_open_with_the_table_as_taken(told, planted):
    report = said(told, pca(planted, scale=True))
    titles = ["findings.taken.title", "findings.count.title", "report.figure"]
    places = [report.text.index(next(each for each in report.messages if each.key == key)) for key in titles]
    assert places == sorted(places)
    assert report["report.methods.led_to"]["k"] == 2
    absent = ["report.variance.nest_line", "report.variance.none_kept", "report.data.filled"]
    assert report.lacks(*absent) == absent


def test_every_kept_eigenvalue_is_above_a_line_that_its_table_shows(told):
    rng = np.random.default_rng(0)
    weak = rng.normal(size=(200, 1)) + 0.35 * rng.normal(size=(200, 1)) * [1, 1, 1, -1, -1, -1]
    result = pca(weak + 0.3 * rng.normal(size=(200, 6)), scale=True)
    assert result.eigenvalues["PC2"] < 1
    report = said(told, result)
    value, chance, nest = map(float, re.search(r"(?m)^PC2 (\S+) \S+% \S+% (\S+) (\S+)", report.text).groups())
    assert report["findings.count.carried"]["k"] == 2
    assert nest < value < chance


def test_small_eigenvalues_and_limits_keep_their_digits(told, planted):
    planted.iloc[0, 0] = 9
    result = pca(planted / 50, 2)
    report, values = said(told, result), np.linalg.eigvalsh((planted / 50).cov())[::-1]
    written = re.findall(r"(?m)^PC\d (\S+) \S+% \S+%", report.text)
    assert list(map(float, written)) == pytest.approx(values, rel=5e-3)  # three digits
    assert len(set(map(len, written))) == 1
    q = report["report.outliers.caption"]["limits"][1].removeprefix("Q = ")
    assert float(q) == pytest.approx(eigenlens.outliers(result).q_limit, rel=5e-3)


def test_no_share_reads_as_zero(told, planted):
    table = planted * [1, 1, 1, 1, 0.3, 0.03]
    values = np.linalg.eigvalsh(table.cov())[::-1]
    written = re.findall(r"(?m)^PC\d \S+ (\S+)% \S+%", told(pca(table, 2)))
    assert written == [f"{share:.2f}" for share in 100 * values / values.sum()]


def test_the_scree_plot_of_noise_says_why_two_components_are_marked(told):
    noise = np.random.default_rng(3).normal(size=(25, 4))
    assert "report.variance.none_kept" in said(told, pca(noise, scale=True))


def test_the_later_figures_drop_their_labels_if_these_make_the_page_large(planted, tmp_path, monkeypatch):
    svg = f"""<svg viewBox="0 0 1 1" data-rows='{"語" * 300_000}'></svg>"""
    monkeypatch.setattr("eigenlens.plot._rendering.to_svg", lambda *_, **__: svg)
    eigenlens.write_report(pca(planted[:20], 2), tmp_path / "r.html")
    drawings = re.findall(r'<svg viewBox="0 0 1 1"( data-rows)?', (tmp_path / "r.html").read_text("utf-8"))
    assert drawings == [" data-rows"] * 2 + [""] * (len(drawings) - 2)
    assert (tmp_path / "r.html").stat().st_size < 3e6


def test_a_caption_counts_the_rows_that_are_drawn(told, planted):
    planted.iloc[:20, 0] = np.nan
    report = said(told, pca(planted, 2, missing="pairwise", supplementary_rows=["r0", "r30", "r31"]))
    assert [report[f"report.drawn.{key}"]["n"] for key in ("fitted", "supplementary")] == [278, 2]


def test_a_remedy_is_offered_in_the_words_of_its_reader(told, planted):
    result = pca(pd.concat([planted.abs(), planted.abs().sum().to_frame("Total").T]))
    assert said(told, result)["report.offer"]["python"] == "include_rows=['Total']"
    with speaking("en", command_line=True):
        assert "--include-rows Total" in told(result)


def test_a_report_holds_no_column_that_was_not_asked_for(planted, tmp_path, undrawn):
    table = planted[:40].assign(
        mail=[f"zq{i}@example.org" for i in range(40)], pay=np.arange(40) % 7 + 0.91827
    )
    table.assign(ward=["zqeast", "zqwest"] * 20).to_csv(tmp_path / "t.csv")
    eigenlens.write_report(pca(tmp_path / "t.csv", 1, exclude=["mail", "pay"]), tmp_path / "r.html")
    assert not re.search(r"zq\d+@|zqeast|\.91827", (tmp_path / "r.html").read_text("utf-8"))


def test_notes_are_restated_in_the_language_of_the_page(told, planted):
    planted.iloc[0, 0] = np.nan
    result = pca(planted.assign(fee=1.0))
    report = said(told, result, lang="ja")
    assert report.lacks(*(note.message.key for note in result.notes if note.level == "warning")) == []
    assert not re.search(r"[a-z]{3,} [a-z]{3,} [a-z]{3,}", report.text)


def test_the_file_and_the_methods_are_on_record(told, planted, tmp_path):
    planted.iloc[:3, 1] = np.nan
    planted.assign(w=2).to_csv(tmp_path / "survey.csv", sep=";", decimal=",", index_label="name")
    result = pca(tmp_path / "survey.csv", weights="w", exclude_rows=["r9"], supplementary="c")
    report = said(told, result)
    assert result.notes[0].message in report.text
    assert report["report.subtitle.files"]["files"] == ["survey.csv"]
    counts = {"centred": 296, "excluded": 1, "dropped": 3, "frequency": "592", "supplementary_columns": 1}
    assert {key: report[f"report.methods.{key}"]["n"] for key in counts} == counts


def normal(n, p):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 1)) + rng.normal(size=(n, p))


def gappy():
    return np.where(np.random.default_rng(0).random((40, 5)) < 0.1, np.nan, normal(40, 5))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("result", "missing_part"),
    [
        (lambda: pca(normal(2, 2)), "findings.stability.name"),
        (lambda: pca(normal(30, 1)), "report.adequacy.name"),
        (lambda: pca(normal(5, 9), 4), "report.outliers.name"),
        (lambda: pca(np.outer(np.arange(9.0), [1, 2, 3])), "report.adequacy.name"),
        (
            lambda: pca(
                np.where(np.eye(40, 4)[np.arange(40) % 4], np.nan, normal(40, 4)), missing="pairwise"
            ),
            "report.outliers.name",
        ),
        (lambda: pca(gappy(), missing="impute"), None),
        (lambda: pca(sparse.csr_array(np.maximum(normal(28, 16), 1) - 1), 12), None),
        (lambda: pca(np.column_stack([normal(20, 3) * 1e100, np.ones(20)])), None),
    ],
    ids=[
        "two-rows",
        "one-column",
        "saturated",
        "rank-one",
        "no-complete-row",
        "imputed",
        "sparse",
        "constant",
    ],
)
def test_a_part_that_does_not_apply_says_why(told, result, missing_part):
    report = said(told, result())
    assert not re.search(r"(?i)\b(nan|inf)\b", report.text)
    assert not [
        each.key
        for each in report.messages
        if "None" in each and any(v is None for v in each.values.values())
    ]
    assert ("report.data.filled" in report) == ("findings.taken.filled" in report)
    assert missing_part in [None, *(each["part"].key for each in report.all("findings.left_out"))]


def test_bad_arguments_leave_an_existing_file_alone(planted, tmp_path):
    data, page = tmp_path / "data.csv", tmp_path / "old.html"
    planted.to_csv(data)
    page.write_text("old")
    result, before = pca(data), data.read_bytes()
    bad = (page, {"color": "g"}), (data, {}), (tmp_path / "missing" / "r.html", {}), (None, {})
    for path, options in bad:
        with pytest.raises(InputError):
            eigenlens.write_report(result, path, **options)
    assert (page.read_text(), data.read_bytes(), len(list(tmp_path.iterdir()))) == ("old", before, 2)


@pytest.mark.slow
def test_one_variable_has_no_planes_and_the_figures_are_still_numbered_in_turn(planted, tmp_path, text_of):
    def write():
        eigenlens.write_report(pca(planted[["a"]]), tmp_path / "r.html")
        return text_of(tmp_path / "r.html")

    report = said(write)
    numbers = [each["number"] for each in report.all("report.figure")]
    assert "report.figures.scores.name" not in report
    assert numbers == list(range(1, len(numbers) + 1))
