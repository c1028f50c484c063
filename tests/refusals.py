"""Holding a refusal to its code and its values, whatever its words."""

from contextlib import contextmanager

import pytest

from eigenlens import InputError


@contextmanager
def refused(key, **values):
    """A value that is itself a message is compared by its code."""
    with pytest.raises(InputError) as caught:
        yield caught
    message = caught.value.args[0]
    assert message.key == key
    assert {name: getattr(message.values[name], "key", message.values[name]) for name in values} == values


def offered(note_or_error):
    """Each remedy as the arguments of ``pca`` that it sets."""
    return [dict(remedy.changes) for remedy in note_or_error.remedies]
