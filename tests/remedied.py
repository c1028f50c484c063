"""Holding every test to the rule that a refusal or a note that names an option also offers a remedy."""

import re
from functools import wraps

import pytest

from eigenlens import InputError, Note
from eigenlens._text import Message, _addressed

# The messages that may come without a remedy.
_EXCUSED = {
    # Any value would be a guess.
    "files.no_table", "files.undecodable", "files.undecodable_text", "files.matrix.several",
    "roles.long_repeat", "roles.long_check", "matrix.fact.n_rows", "plot.two_components",
    "plot.foreign_files", "app.no_port", "cli.out_of_memory", "fit.ask_for_fewer", "fit.stream_instead",
    # The input has to be edited or made again.
    "files.title_inside", "merge.first_part", "merge.not_mergeable", "merge.other_preparation",
    "model.no_matrix", "model.not_a_model", "model.not_json", "cli.one_matrix",
    # These offer to leave the column out, unless that would leave none.
    "files.not_a_number", "files.other_unit", "files.in_brackets", "files.other_decimal",
}  # fmt: skip
_OPTION = re.compile(r"(?<![-\w])(--[a-z]|-k\b)")


def keys_that_name_options(message):
    """Of the message and its parts. ``fit.option`` only spells the name of an argument that was refused."""
    if isinstance(message, Message):
        if message.key != "fit.option" and _OPTION.search(_addressed("en", message.key, True)):
            yield message.key
        for part in message.values.values():
            yield from keys_that_name_options(part)


@pytest.fixture(autouse=True)
def remedied(monkeypatch):
    """A refusal may gain its remedies on its way up, so those that start without are looked at again."""
    suspects = []

    def watch(kind, message_of):
        make = kind.__init__

        @wraps(make)
        def watched(self, *arguments, **keywords):
            make(self, *arguments, **keywords)
            if not self.remedies and (keys := {*keys_that_name_options(message_of(self))} - _EXCUSED):
                suspects.append((self, keys))

        monkeypatch.setattr(kind, "__init__", watched)

    watch(InputError, lambda error: error.args[0])
    watch(Note, lambda note: note.message)
    yield
    assert [keys for suspect, keys in suspects if not suspect.remedies] == []
