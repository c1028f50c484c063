"""Holding a printout to the codes and values of its sentences, whatever their words."""

from unittest.mock import patch

from eigenlens._text import Message, restate


def said(thing):
    """The values of each message, by its code, in a message or in what ``repr`` prints."""
    found = {}

    def record(self, key, values):
        found[key] = values

    with patch.object(Message, "__init__", record, create=True):
        (restate if isinstance(thing, str) else repr)(thing)
    return found
