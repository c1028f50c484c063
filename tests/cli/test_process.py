"""The command as a process: what it imports, its streams and its signals."""

import json
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import MODULE, run_child, succeed
from said import said

import eigenlens
from eigenlens._text import say

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def long_table(rows):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 8)), columns=list("abcdefgh"))


def imported(*arguments):
    done = run_child(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


def test_help_loads_no_numerical_library():
    modules = imported("analyze", "--help")
    assert "click" in modules
    assert not {"numpy", "pandas", "scipy", "polars", "matplotlib"} & modules


@pytest.mark.parametrize("name", ["long.csv", "long.parquet"])
def test_json_of_a_long_file_needs_neither_pandas_nor_scipy(name):
    getattr(long_table(20_000), f"to_{name.partition('.')[2]}")(name, index=False)
    modules = imported("analyze", name, "-k", 3, "--json", "--save", "m.json", "--scores", "s.parquet")
    assert "polars" in modules
    assert not {"pandas", "scipy", "matplotlib", "rich"} & modules


@pytest.mark.parametrize("command", [[], ["analyze"], ["transform"], ["explain"], ["demo"]])
def test_help_has_examples_in_both_languages(command, monkeypatch):
    english = succeed(*command, "--help").out
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    japanese = said(lambda: succeed(*command, "--help").out)
    assert f"cli.examples.{[*command, 'eigenlens'][0]}" in japanese
    assert japanese.text != english


def test_the_completion_script_is_for_the_shell_named_or_in_use(monkeypatch):
    monkeypatch.setenv("SHELL", "/usr/bin/fish")
    assert "fish_complete" in succeed("--show-completion").out
    assert "zsh_complete" in succeed("--show-completion", "zsh").out


@pytest.mark.filterwarnings("default")
def test_a_warning_from_a_library_has_no_line_of_code(monkeypatch):
    monkeypatch.setattr(
        "eigenlens._cli.results.deliver", lambda *_, **__: warnings.warn("odd font", stacklevel=1)
    )
    assert succeed("analyze", "exams.csv").err == say("cli.warning") + "odd font\n"


def test_version():
    assert succeed("--version").out == f"eigenlens {eigenlens.__version__}\n"


@pytest.mark.parametrize(
    ("words", "expected"),
    [("eigenlens analyze --sca", b"plain,--scale"), ("eigenlens analyze --rotate va", b"plain,varimax")],
)
def test_shell_completion(words, expected):
    done = run_child(_EIGENLENS_COMPLETE="bash_complete", COMP_WORDS=words, COMP_CWORD=str(words.count(" ")))
    assert done.stdout.split() == [expected]


@pytest.mark.parametrize(("encoding", "name"), [("cp932", "国語"), ("cp1252", r"\u56fd\u8a9e")])
def test_a_console_that_lacks_some_characters(encoding, name):
    done = run_child("analyze", "exams.csv", PYTHONIOENCODING=encoding)
    text = done.stdout.decode(encoding)
    assert done.returncode == 0
    assert "####" in text
    assert f"\n  {name} " in text


def test_data_in_a_pipe_is_utf_8_whatever_the_locale():
    done = run_child("analyze", "exams.csv", "--json", "--save", "m.json", PYTHONIOENCODING="cp1252")
    assert json.loads(done.stdout)["variables"][0] == "国語"
    done = run_child("transform", "m.json", "exams.csv", "--labels", "国語", PYTHONIOENCODING="cp1252")
    assert done.stdout.decode().startswith("国語,PC1")


@pytest.mark.parametrize("command", [["analyze"], ["transform", "m.json"]])
def test_a_closed_pipe_is_no_error(command):
    succeed("analyze", "exams.csv", "--json", "--save", "m.json")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*MODULE, *command, "exams.csv"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert done.returncode == 0
    assert all(line.startswith(say("cli.note").encode()) for line in done.stderr.splitlines())


@posix
def test_a_terminal_gets_colour():
    import pty

    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen([*MODULE, "analyze", "exams.csv"], stdout=terminal, env=environment):
        os.close(terminal)
        shown = os.read(screen, 100_000)
    os.close(screen)
    assert b"\x1b[1m" in shown


def heed_ctrl_c():
    """A test run in the background inherits a shell's wish to ignore it."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_during_writing_keeps_the_old_file_and_leaves_no_draft(name, status):
    long_table(300_000).to_parquet("long.parquet")
    out = Path("out")
    out.mkdir()
    (out / "s.xlsx").write_text("old")
    command = [*MODULE, "analyze", "long.parquet", "--json", "--scores", out / "s.xlsx"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as process:
        while process.poll() is None and len(list(out.iterdir())) == 1:
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
        assert process.stderr.read().strip() == b""
    assert process.returncode == status
    assert [path.read_text() for path in out.iterdir()] == ["old"]


@posix
def test_ctrl_c_does_not_wait_for_a_long_call_into_compiled_code():
    """The sum stands for LAPACK: like it, it keeps Python from running a handler."""
    code = (
        "from eigenlens._cli.interrupts import stopping_at_once\n"
        "with stopping_at_once(5000, 5000):\n"
        "    print(flush=True)\n"
        "    sum(range(10**12))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
