"""Holding a refusal to its code and its values, whatever its words."""

from contextlib import contextmanager

import pytest

from eigenlens import InputError


@contextmanager
def refused(key, **values):
    """A value that is itself a message is compared by its code."""
    with pytest.raises(InputError) as caught:
        yield
    message = caught.value.args[0]
    assert message.key == key
    assert {name: getattr(message.values[name], "key", message.values[name]) for name in values} == values
