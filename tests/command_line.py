"""Running the command in the tests: in this process for speed, or in a child where that matters."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from unittest import mock

from eigenlens._cli import app, terminal

MODULE = [sys.executable, "-m", "eigenlens"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    said: dict
    """The values of each note, warning and error, by its message's code."""

    def says(self, key, /, **values):
        """Whether a message, or one that is part of it, has this code and these values."""
        return any(
            each_key == key and all(found[name] == value for name, value in values.items())
            for each_key, found in _with_their_parts(self.said.items())
        )


def _with_their_parts(messages):
    for key, values in messages:
        yield key, values
        yield from _with_their_parts(
            (each.key, each.values) for each in values.values() if hasattr(each, "key")
        )


def run(*arguments, stdin="", columns=80):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        mock.patch.dict(os.environ, COLUMNS=str(columns)),
        mock.patch.object(terminal, "_remark", wraps=terminal._remark) as remark,
    ):
        status = app.run([str(argument) for argument in arguments])
    messages = [call.args[2] for call in remark.call_args_list]
    said = {each.key: each.values for each in messages if hasattr(each, "key")}
    return Outcome(status, out.getvalue(), err.getvalue(), said)


def succeed(*arguments, **options):
    outcome = run(*arguments, **options)
    assert outcome.status == 0, outcome.err
    return outcome


def as_json(*arguments, **options):
    return json.loads(succeed("analyze", *arguments, "--json", **options).out)


def refusal(*arguments, **options):
    """The outcome of a command that fails on bad input, with one message."""
    outcome = run(*arguments, **options)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1), outcome
    if "--json" in arguments:
        assert json.loads(outcome.out)["error"]["message"] in outcome.err
    else:
        assert not outcome.out
    return outcome


def refusal_code(*arguments, **options):
    (code,) = refusal(*arguments, **options).said
    return code


def run_child(*arguments, **environment):
    command = [*MODULE, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, timeout=120, check=False
    )
