"""What a page holds. Expected numbers come from NumPy and pandas."""

import base64
import html
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from command_line import succeed
from refusals import refused

import eigenlens
from eigenlens._fit.model import fit_of
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.explorer import contents, payload

MEASUREMENTS = "bill_length_mm..body_mass_g"


def read(path):
    """The page's payload."""
    page = path.read_text("utf-8")
    outline, arrays = (
        re.search(f'id="{name}"[^>]*>(.*?)</script>', page)[1] for name in ("payload", "arrays")
    )
    streams = json.loads(zlib.decompress(base64.b64decode(arrays)))

    def unpacked(entry):
        if "packed" not in entry:
            return entry
        stream, start, stop = entry["packed"]
        return np.array(streams[stream][start:stop], object if stream == "texts" else float)

    return json.loads(outline, object_hook=unpacked)


@pytest.fixture
def held(tmp_path):
    def make(result, **options):
        eigenlens.explore(result, **options).save(tmp_path / "page.html")
        return read(tmp_path / "page.html")

    return make


def table(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) * 3 + rng.normal(size=(n, p))


def columns_of(page):
    return {column["name"]: column for column in page["rows"]["columns"]}


@pytest.mark.parametrize("rotation", [None, "varimax", "promax"])
def test_each_loading_is_the_correlation_of_the_values_and_scores_in_the_page(held, rotation):
    penguins = eigenlens.example("penguins")
    result = eigenlens.pca(penguins, 3, scale=True, log="body_mass_g", supplementary="year")
    page = held(eigenlens.rotate(result, rotation) if rotation else result)
    values = np.array([column["values"] for column in page["variables"]["columns"]])
    assert page["variables"]["names"][4:] == ["year"]
    assert page["variables"]["columns"][3]["name"] == "ln(body_mass_g)"
    assert values[0].tolist() == penguins["bill_length_mm"].dropna().tolist()
    assert page["variables"]["mean"] == pytest.approx(values.mean(axis=1))
    assert page["variables"]["std"] == pytest.approx(values.std(axis=1, ddof=1))
    assert [len(each["components"]) for each in page["sets"]] == ([3, 4] if rotation else [4])
    for component in (component for each in page["sets"] for component in each["components"]):
        assert component["loadings"] == pytest.approx(
            np.corrcoef(component["scores"], values)[0, 1:], abs=1e-4
        )
        assert component["spread"] == pytest.approx(component["scores"].std(ddof=1), rel=1e-3)
    assert list(columns_of(page)) == ["year"]
    assert say("explorer.without_scores", n=2) in page["captions"]["holdings"]
    assert say("explorer.holds_other_columns", columns=["year"]) in page["captions"]["holdings"]


def test_a_page_holds_only_the_columns_asked_for_and_those_as_typed(held, tmp_path):
    frame = pd.DataFrame(table(30, 3), columns=list("abc")).assign(
        mail=[f"private{i}@example.org" for i in range(30)],
        ward=["east", "west"] * 15,
        postcode=[f"0{4274 + i}" for i in range(30)],
        version=["1.10", "1.1", "1.20"] * 10,
    )
    frame.rename_axis("sample").rename("s{}".format).to_csv(tmp_path / "t.csv")
    result = eigenlens.pca(tmp_path / "t.csv", columns="a..c", labels="sample")
    assert columns_of(held(result)) == {}
    page = held(result, color="ward", keep=["postcode", "version"])
    assert {name: column["texts"].tolist() for name, column in columns_of(page).items()} == {
        name: frame[name].tolist() for name in ("ward", "postcode", "version")
    }
    assert "private" not in str(page) + (tmp_path / "page.html").read_text("utf-8").split("importmap")[0]


def test_a_sampled_group_has_the_mean_of_the_whole_group(held, monkeypatch):
    monkeypatch.setattr(contents, "MOST_ROWS", 1000)
    x = table(30_000, 4)
    x[:200, 0] += 100
    page = held(eigenlens.pca(x, 2))
    values, weights = page["variables"]["columns"][0]["values"], page["rows"]["meanWeights"]
    assert weights.sum() == pytest.approx(len(x))
    standard_error = x[200:, 0].std() / np.sqrt(1000)
    assert abs(np.average(values, weights=weights) - x[:, 0].mean()) < 3 * standard_error
    assert abs(values.mean() - x[:, 0].mean()) > 30 * standard_error


def test_filled_cells_are_marked_and_every_earlier_exclusion_is_listed(held):
    x = table(700, 4)
    x[[650, 690], 1] = np.nan
    page = held(eigenlens.pca(x, 2, missing="impute", exclude_rows=range(600)))
    assert [column["filled"].tolist() for column in page["variables"]["columns"]] == [[], [50, 90], [], []]
    assert page["excluded"].tolist() == list(map(str, range(600)))


def test_each_row_has_a_name_that_excludes_it_alone(held):
    labels = ["a", "b", "b", "b", "c", "c", "c#2", *"defghijklm"]
    frame = pd.DataFrame(table(len(labels), 3), labels)
    frame.iloc[2, 0] = np.nan  # not on the page, but still the second b
    page = held(eigenlens.pca(frame, 2, exclude_rows="b#1"))
    assert page["excluded"].tolist() == ["b#1"]
    assert page["rows"]["labels"][:5] == ["a", "b", "c", "c", "c#2"]
    assert page["rows"]["optionNames"][:5].tolist() == ["", "b#3", "c#1", "", ""]


def test_t2_and_q_are_those_of_the_kept_components(held):
    x = table(200, 5)
    left, singular, right = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    t2, q = (each["values"] for each in held(eigenlens.pca(x, 2))["rows"]["distances"])
    assert t2 == pytest.approx(199 * (left[:, :2] ** 2).sum(axis=1), abs=0.005)
    assert q == pytest.approx(((left[:, 2:] * singular[2:] @ right[2:]) ** 2).sum(axis=1), abs=0.005)


def test_rows_are_coloured_by_metadata_dates_or_given_values(held):
    exams = eigenlens.example("exams")
    about = pd.DataFrame(
        {"room": ["b", "a", None] * 10, "day": pd.date_range("2031-04-01", periods=30)}, exams.index
    )
    result = eigenlens.pca(exams, metadata=about[::-1], exclude_rows=exams.index[0])
    page = held(result, color="room", keep="day")
    room, day = columns_of(page)["room"], columns_of(page)["day"]
    assert page["color"] == "room"
    assert [room["groups"][int(code)]["name"] for code in room["values"][[0, 2]]] == ["a", "b"]
    assert not room["groups"][int(room["values"][1])]["real"]
    assert set(np.diff(day["values"])) == {24 * 3600}
    assert page["excluded"].tolist() == [exams.index[0]]
    page = held(result, color=pd.Series(np.arange(30.0), exams.index, name="seat")[::-1])
    assert columns_of(page)[page["color"]]["values"].tolist() == list(range(1, 30))


@pytest.mark.slow
def test_a_column_that_was_excluded_for_its_typos_is_no_obstacle(held, tmp_path):
    frame = pd.DataFrame(table(20_000, 4), columns=list("abcd")).astype({"d": object})
    frame.loc[19_000, "d"] = "broken"
    frame.to_csv(tmp_path / "long.csv", index=False)
    page = held(eigenlens.pca(tmp_path / "long.csv", 2, exclude="d"), keep="d")
    assert columns_of(page)["d"]["texts"][19_000] == "broken"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sparse", "file", "dask"])
def test_every_source_gives_the_same_sample_with_the_outliers_in_it(held, kind, tmp_path, monkeypatch):
    import dask.array

    monkeypatch.setattr(contents, "MOST_ROWS", 200)
    x = table(5000, 6)
    x[[17, 2500, 4999], [0, 3, 5]] += 40
    pd.DataFrame(x).add_prefix("v").to_parquet(tmp_path / "x.parquet", row_group_size=700)
    data = {
        "sparse": scipy.sparse.csr_array(x),
        "file": tmp_path / "x.parquet",
        "dask": dask.array.from_array(x, (300, 6)),
    }
    plain, page = (held(eigenlens.pca(each, 2, supplementary_rows=[5])) for each in (x, data[kind]))
    rows = page["rows"]
    positions = np.array(rows["labels"], int)
    assert rows["labels"] == plain["rows"]["labels"]
    assert set(positions[rows["outlying"][:3].astype(int)]) == {17, 2500, 4999}
    assert positions[rows["weights"] == 0].tolist() == [5]
    assert page["variables"]["columns"][2]["values"].tolist() == x[positions, 2].tolist()
    assert len(rows["typical"]) == 200
    counts = {"shown": len(positions), "n": 5000, "random": 200, "added": len(positions) - 200}
    assert say("explorer.sample_with_outliers", **counts) in page["captions"]["holdings"]


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p", "letters"), [(3000, 40, 4), (40, 3000, 60), (2000, 3, 900)])
def test_a_long_or_wide_table_stays_under_15_mb(held, tmp_path, monkeypatch, n, p, letters):
    """At a tenth of the size: the payload is given a tenth of its room, and then counted ten times."""
    monkeypatch.setattr(payload, "_MOST_BYTES", payload._MOST_BYTES // 10)
    monkeypatch.setattr(contents, "_BYTES_FOR_VARIABLES", contents._BYTES_FOR_VARIABLES // 10)
    rng = np.random.default_rng(0)
    labels, names = ([rng.bytes(letters // 2).hex() + f"<{i}" for i in range(size)] for size in (n, p))
    page = held(eigenlens.pca(pd.DataFrame(table(n, p), labels, names), 2), color=names[-1])
    whole = (tmp_path / "page.html").read_bytes()
    assert 10e6 < len(whole) + 9 * (whole.index(b"importmap") - whole.index(b'id="payload"')) < 15e6
    assert f"{max(n, p):,}" in page["captions"]["holdings"]
    assert names[-1] in [column["name"] for column in page["variables"]["columns"] if column]


def test_a_result_without_rows_gives_its_variables_alone(held):
    exams = eigenlens.example("exams")
    fields = held(eigenlens.pca(exams))["rows"].keys()
    for result in eigenlens.pca_from_matrix(exams.corr()), eigenlens.pca(exams, scale=True).model:
        page = held(result)
        values, vectors = np.linalg.eigh(exams.corr())
        loadings = page["sets"][0]["components"][0]["loadings"]
        assert loadings == pytest.approx(abs(vectors[:, -1]) * np.sqrt(values[-1]), abs=1e-5)
        assert page["rows"]["labels"] == []
        assert page["rows"].keys() == fields
        with pytest.raises(NotApplicableError):
            eigenlens.explore(result, color=exams.columns[0])


def test_a_notebook_gets_the_page_in_a_frame(tmp_path):
    explorer = eigenlens.explore(eigenlens.pca(eigenlens.example("exams")), lang="ja")
    explorer.save(tmp_path / "page.html")
    framed = re.fullmatch('<iframe [^>]* srcdoc="([^"]*)"></iframe>', explorer._repr_html_())[1]
    assert html.unescape(framed) == (tmp_path / "page.html").read_bytes().decode()


def test_the_japanese_opening_ends_each_of_its_statements(tmp_path):
    eigenlens.explore(eigenlens.pca(eigenlens.example("exams").assign(room="a")), lang="ja").save(
        tmp_path / "page.html"
    )
    opening = re.search('id="taken"[^>]*>(.*?)</p>', (tmp_path / "page.html").read_text("utf-8"))[1]
    assert ["room" in each for each in opening.split("。")] == [False, True, False]


def test_the_command_passes_on_its_rotation_and_colour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    eigenlens.example("penguins").to_csv("penguins.csv", index=False)
    options = ["--columns", MEASUREMENTS, "--scale", "-k", 2, "--rotate", "varimax", "--color", "island"]
    outcome = succeed("analyze", "penguins.csv", *options, "--explore", "page.html")
    page = read(tmp_path / "page.html")
    assert (page["color"], page["sets"][0]["components"][0]["name"]) == ("island", "RC1")
    assert "page.html" in outcome.err
    without_a_page = succeed("analyze", "penguins.csv", *options)
    unused = "".join(say("cli.color_unused").split())
    assert [unused in "".join(each.err.split()) for each in (outcome, without_a_page)] == [False, True]


def test_the_data_file_is_not_overwritten(tmp_path):
    eigenlens.example("exams").to_csv(tmp_path / "exams.csv")
    with refused("write.is_input"):
        eigenlens.explore(eigenlens.pca(tmp_path / "exams.csv")).save(tmp_path / "exams.csv")


def test_the_page_is_coloured_by_clusters_and_says_what_was_analysed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    eigenlens.example("penguins").dropna().drop(columns="year").to_csv("t.csv", index=False)
    options = ["--mixed", "-k", 2, "--clusters", 3, "--explore", "page.html", "--scores", "scores.csv"]
    succeed("analyze", "t.csv", *options)
    page, scores = read(tmp_path / "page.html"), pd.read_csv("scores.csv")
    assert columns_of(page)[page["color"]]["numbers"].tolist() == scores["cluster"].tolist()
    assert {"species", "island", "sex"} < columns_of(page).keys()
    opening = html.unescape(
        re.search('id="taken"[^>]*>(.*?)</p>', (tmp_path / "page.html").read_text("utf-8"))[1]
    )
    assert all(
        sentence in opening for sentence in fit_of(eigenlens.pca("t.csv", mixed=True)).recipe.sentences()
    )


@pytest.mark.parametrize("rotation", [None, "promax"])
def test_a_category_stands_at_the_mean_of_its_rows_which_know_their_places(held, rotation):
    penguins = eigenlens.example("penguins").dropna().reset_index(drop=True)
    result = eigenlens.pca(penguins, 3, mixed=True, exclude_rows=[0, 1, 7])
    page = held(eigenlens.rotate(result, rotation) if rotation else result)
    rows = penguins.iloc[np.cumsum(page["rows"]["skipped"] + 1).astype(int) - 1]
    assert rows.index.astype(str).tolist() == page["rows"]["labels"]
    for component in page["sets"][0]["components"]:
        means = dict(zip(page["categories"], component["categoryMeans"], strict=True))
        for island, scores in pd.Series(component["scores"], rows.index).groupby(rows["island"]):
            assert means[f"island={island}"] == pytest.approx(scores.mean(), abs=1e-3)
