"""The app as its page uses it. What it shows and hands over is held against the command and NumPy."""

import http.client
import io
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import get_args
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest
from command_line import as_json, succeed

import eigenlens
from eigenlens._options import Options
from eigenlens._read.layout.grid import HeldReader
from eigenlens._roles.taken import Role
from eigenlens._text import say, speaking, templates
from eigenlens._text.progress import task
from eigenlens._text.remedies import as_arguments, remedy
from eigenlens._views.app import changes, study, workspace
from eigenlens._views.app.server import running
from eigenlens._views.app.without_flags import without_flags

EVERYTHING = {"columns": "", "rows": "", "only": ""}


class Page:
    def __init__(self, address):
        self.address, self.step = urlsplit(address), None

    def request(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=120)
        target = path if path.startswith("/") else self.address.path + path
        connection.request("GET" if body is None else "POST", target, body, {"Connection": "close"} | headers)
        return connection.getresponse()

    def ask(self, job, **asked):
        lines = self.request(job, json.dumps({"step": self.step} | asked)).read().splitlines()
        return [answer for answer in map(json.loads, lines) if "progress" not in answer][-1]

    def upload(self, name, content):
        content = content if isinstance(content, bytes) else content.to_csv().encode()
        return json.load(self.request(f"uploads?{urlencode({'name': name})}", content))["upload"]

    def change(self, **change):
        self.step = self.ask("change", **{"from": self.step}, **change)["step"]
        return self.ask("view")["view"]

    def open(self, content, name="t.csv"):
        return self.change(open=[self.upload(name, content)])

    def window(self, rows=(0, 100), columns=(0, 50), **search):
        return self.ask("window", rows=rows, columns=columns, search=EVERYTHING | search)

    def take(self, kind, **more):
        answer = self.ask("file", kind=kind, **more)
        assert "refusal" not in answer
        return self.request(f"results/{answer['file']}").read()


@pytest.fixture(scope="module")
def address():
    with speaking("en"), running() as address:
        yield address


@pytest.fixture
def page(address):
    return Page(address)


def table(n=40, p=5):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) * 2 + rng.normal(size=(n, p))
    return pd.DataFrame(x.round(3), pd.Index([f"r{i}" for i in range(n)], name="who")).add_prefix("v")


def shares(view):
    return [bar["share"] for bar in view["result"]["scree"]]


def expected_shares(matrix):
    values = np.linalg.eigvalsh(matrix)[::-1]
    return pytest.approx((values / values.sum())[:10])


def test_only_its_own_page_gets_in(page):
    own = f"http://{page.address.netloc}"
    front = page.request("", Origin=own)
    assert front.status == 200
    assert "default-src 'none'" in front.headers["content-security-policy"]
    for path, headers in [
        ("/", {}),
        ("/alive", {}),
        (page.address.path[:-2] + "/", {}),
        ("", {"Host": "other.invalid"}),
        ("alive", {"Origin": "http://other.invalid"}),
        ("alive", {"Origin": "null"}),
    ]:
        assert page.request(path, **headers).status == 403


def test_no_request_names_a_path(page, tmp_path):
    table().to_csv(private := tmp_path / "private.csv")
    assert page.open(table(), f"../{tmp_path}/evil.csv")["result"]
    assert list(tmp_path.iterdir()) == [private]
    for change in (
        {"open": [str(private)]},
        {"example": str(private)},
        {"metadata": str(private)},
        {"set": {"metadata": str(private)}},
        {"mend": {"mean": str(private)}},
    ):
        assert "refusal" in page.ask("change", **{"from": page.step}, **change)
    for path in f"results/{private}", "results/private.csv", "scripts/app/../server.py":
        assert page.request(path).status == 404
    assert {field.name for field in fields(Options)} - changes.SETTABLE == {"metadata", "mean", "std"}


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(page):
    response = page.request("uploads?name=big.csv", b"", **{"Content-Length": workspace.LARGEST_UPLOAD + 1})
    assert response.status == 413
    assert json.load(response)["refusal"]["text"] == say("app.page.too_large", file="big.csv", limit=2)


def test_a_bad_file_is_named_as_the_user_knows_it_and_earlier_steps_stand(page):
    good, step = page.open(table()), page.step
    bad = page.open(b"PK\x03\x04 cut short", "売上.xlsx")
    assert not bad["hasTable"]
    assert "売上.xlsx" in bad["refusal"]["text"]
    assert "eigenlens-" not in bad["refusal"]["text"]
    assert page.ask("view", step=step)["view"] == good


def test_standardising_is_on_at_first_only_where_a_column_would_dominate(page):
    assert shares(page.open(table())) == expected_shares(table().cov())
    unequal = table() * [1000, 1, 1, 1, 1]
    assert shares(page.open(unequal)) == expected_shares(unequal.corr())
    view = page.change(set={"scale": False})
    assert shares(view) == expected_shares(unequal.cov())
    entries = view["choices"]["menus"][0]["entries"]
    assert [(each["isChosen"], each["isRecommended"]) for each in entries[:2]] == [
        (False, True),
        (True, False),
    ]


def test_roles_change_in_place_and_the_code_repeats_the_result(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = table(700, 14).assign(name=[f"no, {i}" for i in range(700)])
    frame.to_csv("my table.csv")
    page.open(frame, "my table.csv")
    page.change(columns=list(range(3, 11)), role="excluded")
    page.change(columns=[6], role="variable")
    page.change(columns=EVERYTHING | {"columns": "V13"}, role="supplementary")
    page.change(rows=list(range(520)), role="excluded")
    page.change(rows=[7], role="fitted")
    view = page.change(columns=[15], role="label")
    rest = frame.iloc[[7, *range(520, 700)], [0, 1, 5, 10, 11, 12]]
    assert shares(view) == expected_shares(rest.cov())
    assert page.window(only="other_rows")["size"][0] == 519

    Path(view["rowList"]).write_bytes(page.take("rows"))
    by_command = as_json(*shlex.split(view["command"])[2:])["eigenvalues"]
    exec(view["python"], found := {})
    values = np.linalg.eigvalsh(rest.cov())[::-1][: len(by_command)]
    assert by_command == pytest.approx(values)
    assert np.asarray(found["result"].eigenvalues) == pytest.approx(values)


def test_one_of_the_rows_that_share_a_label_changes_alone(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = table().rename(index={"r5": "r1", "r9": "r1"})
    frame.to_csv("t.csv")
    page.open(frame)
    page.change(columns=[0], role="label")
    page.change(rows=[1, 5, 9], role="excluded")
    view = page.change(rows=[5], role="fitted")
    rest = frame.iloc[np.delete(range(40), [1, 9])]
    assert shares(view) == expected_shares(rest.cov())
    by_command = as_json(*shlex.split(view["command"])[2:])["eigenvalues"]
    assert by_command[0] == pytest.approx(np.linalg.eigvalsh(rest.cov())[-1])


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_buttons_and_controls_stand_in_for_flags(lang):
    name = "a. Use --include。"
    with speaking(lang, command_line=True):
        told = say("roles.took.identifier", columns=[name])
        beside_a_button = without_flags(told, [remedy("", include=[name])])
        assert told.startswith(beside_a_button)
        assert (told.count("--include"), beside_a_button.count("--include")) == (2, 1)
        assert without_flags(told) == say("common.quoted", text=say("app.page.columns_variable")).join(
            told.rsplit("--include", 1)
        )


def test_a_remedy_takes_an_option_back_and_a_control_its_rival(page):
    page.open(positive := table() + 20)
    assert shares(page.change(set={"log": ["v0"], "scale": False})) == expected_shares(
        positive.assign(v0=np.log(positive["v0"])).cov()
    )
    assert shares(page.change(set={"prepare": ["sqrt"]})) == expected_shares(np.sqrt(positive).cov())
    view = page.change(mend={"unset": ["prepare"], "prepare": ["log"]})
    assert shares(view) == expected_shares(np.log(positive).cov())
    assert (
        page.change(set={"variance": 0.5})["command"]
        == "eigenlens analyze t.csv --prepare log --variance 0.5"
    )


def test_every_option_that_a_page_can_set_is_named_by_its_control():
    flags = {as_arguments({name: "X"})[0] for name in changes.SETTABLE}
    assert {flag for flag in flags if flag in without_flags(flag)} == {"--column-weights", "--normalize"}


def test_weights_bring_a_menu_for_their_kind_and_the_explorer_names_no_flag(page):
    frame, counts = table() * [1000, 1, 1, 1, 1], [1, 2, 5, 3] * 10
    page.open(frame.assign(count=counts))
    page.change(set={"scale": False})
    assert "--scale" not in page.ask("explorer")["outline"]
    menu = page.change(columns=[6], role="weight")["choices"]["menus"][-1]
    view = page.change(set=menu["entries"][-1]["set"])
    assert "--weight-kind frequency" in view["command"]
    assert shares(view) == expected_shares(np.cov(frame.T, fweights=counts))


def test_a_window_shows_cells_as_typed_with_their_gaps_and_roles(page):
    frame = table(300, 80).astype(str).assign(v70="1.10", postcode=[f"0{1000 + 7 * i}" for i in range(300)])
    frame.iloc[[251, 20], 71] = "NA"
    page.open(frame)
    window = page.window((250, 253), (70, 81))
    constant, gappy, *_, postcode = window["columns"]
    assert (window["size"], window["label"]["name"]) == ([300, 81], "who")
    assert constant["cells"] == ["1.10"] * 3
    assert postcode["cells"] == frame["postcode"].iloc[250:253].tolist()
    assert (gappy["gaps"], gappy["nGaps"]) == ([1], 2)
    assert gappy["bars"] == np.histogram(frame["v71"].drop(["r20", "r251"]).astype(float), 16)[0].tolist()
    assert [row["role"] for row in window["rows"]] == ["fitted", "dropped", "fitted"]
    found = page.window(rows=(0, 5), columns=(0, 5), only="other_rows")
    assert [row["label"] for row in found["rows"]] == ["r20", "r251"]


def test_every_remedy_of_a_note_can_be_pressed(page):
    frame = table().round().assign(total=lambda cells: cells.sum(axis=1))
    frame.loc["Total"] = frame.sum()
    view, step = page.open(frame), page.step
    assert shares(view) == expected_shares(frame.iloc[:-1, :-1].cov())
    remedies = [each for note in view["notes"] for each in note["remedies"]]
    assert len(remedies) >= 2
    for each in remedies:
        page.step = step
        assert page.change(mend=each["changes"])["command"] != view["command"]
    page.step = step
    assert "--include-rows Total" in page.change(rows=[40], role="fitted")["command"]


def test_a_workbook_offers_its_sheets_and_metadata_comes_and_goes(page):
    with pd.ExcelWriter(book := io.BytesIO(), engine="xlsxwriter") as writer:
        table().to_excel(writer, sheet_name="first")
        table(30, 3).to_excel(writer, sheet_name="second")
    view = page.open(book.getvalue(), "book.xlsx")
    assert (view["sheets"], view["sheet"]) == (["first", "second"], "first")
    page.change(columns=[5], role="excluded")
    assert shares(page.change(set={"sheet": "second"})) == expected_shares(table(30, 3).cov())
    about = pd.DataFrame({"arm": ["a", "b", "c"] * 10}, table(30, 3).index)
    page.change(metadata=page.upload("about.csv", about[::-1]))
    assert page.window()["columns"][-1]["cells"] == about["arm"].tolist()
    assert "--metadata about.csv" in page.change(set={"color": "arm"})["command"]
    view = page.change(metadata=None)
    assert (view["command"], bool(view["result"])) == (
        "eigenlens analyze book.xlsx --sheet second -k auto",
        True,
    )


def test_a_change_does_not_parse_the_file_again(page, monkeypatch):
    page.open(table())
    page.window()
    monkeypatch.setattr(study, "read_table", None)
    monkeypatch.setattr(HeldReader, "batches", None)
    monkeypatch.setattr(HeldReader, "ends", None)
    assert shares(page.change(set={"scale": True})) == expected_shares(table().corr())
    assert shares(page.change(columns=[1], role="excluded")) == expected_shares(table().iloc[:, 1:].corr())


@pytest.mark.slow
def test_a_long_job_reports_and_stops_when_the_page_hangs_up(page, address, monkeypatch):
    page.open(table())
    stopped, run = threading.Event(), study.run

    def endless_if_scaled(data, options):
        if not options.scale:
            return run(data, options)
        try:
            with task("counting", 4) as advance:
                advance(1)
                while not stopped.wait(0.01):
                    advance(0)
        finally:
            stopped.set()

    monkeypatch.setattr(study, "run", endless_if_scaled)
    endless = page.ask("change", **{"from": page.step}, set={"scale": True})
    response = page.request("view", json.dumps(endless))
    assert {"progress": {"label": "counting", "share": 0.25}} in (
        json.loads(response.readline()) for _ in range(50)
    )
    assert Page(address).open(table(20))["result"]
    assert not stopped.is_set()
    response.close()
    assert stopped.wait(60)


@pytest.mark.slow
def test_the_files_are_those_of_the_command(page, tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    frame = table().assign(mail=[f"private{i % 9}@example.org" for i in range(40)])
    frame.to_csv("t.csv")
    page.open(frame)
    command = shlex.split(page.change(set={"n_components": 2, "clusters": 2})["command"])[1:]
    succeed(*command, "--scores", "s.csv", "--save", "m.json", "--explore", "e.html")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(page.take("scores"))), pd.read_csv("s.csv"))
    assert page.take("explore").count(b'"name":"mail"') == 0 < page.ask("explorer")["outline"].count('"mail"')
    report = page.take("report").decode()
    assert "t.csv" in report
    assert str(Path(tempfile.gettempdir(), "eigenlens-")) not in report
    assert zipfile.is_zipfile(io.BytesIO(page.take("tables")))

    Path("app.json").write_bytes(page.take("save"))
    new = pd.read_csv(
        io.BytesIO(page.take("new_scores", upload=page.upload("new.csv", frame[:5]))), index_col=0
    )
    for model in "m.json", "app.json":
        assert new[["PC1", "PC2"]].to_numpy() == pytest.approx(
            eigenlens.load(model).transform(frame[:5]).to_numpy()
        )


def test_the_page_has_a_word_for_every_role():
    assert {f"columns_{role}" for role in get_args(Role)} <= templates("app.page").keys()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
def test_the_browser_is_not_handed_the_secret_and_a_signal_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "eigenlens", "open"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path), "BROWSER": "echo %s"},
    ) as app:
        try:
            address, handed = (app.stdout.readline().strip() for _ in range(2))
            Page(address).upload("t.csv", table())
            (folder,) = tmp_path.iterdir()
            (redirect,) = folder.glob("*.html")
            assert handed == redirect.as_uri()
            assert address in redirect.read_text()
            assert folder.stat().st_mode & 0o077 == 0
            assert list(folder.rglob("t.csv"))
        finally:
            app.send_signal(signal.SIGTERM)
    assert (app.returncode, list(tmp_path.iterdir())) == (0, [])
