"""Which messages a text is made of, so that a test can hold their keys and values and not their wording."""

from dataclasses import dataclass
from unittest import mock

from eigenlens._text import Message


@dataclass
class Said:
    text: str
    messages: list[Message]

    def __contains__(self, key):
        return bool(self.all(key))

    def __getitem__(self, key):
        """The values of the first message with this key."""
        return self.all(key)[0]

    def all(self, key):
        return [message.values for message in self.messages if message.key == key]

    def lacks(self, *keys):
        return [key for key in keys if key not in self]


def said(write, *arguments, **options):
    """The text that ``write`` returns, with the messages that stand in it, wherever its lines break."""
    made, new = [], Message.__new__

    def recording(cls, key, values):
        made.append(new(cls, key, values))
        return made[-1]

    with mock.patch.object(Message, "__new__", recording):
        text = write(*arguments, **options)
    unbroken = "".join(text.split())
    return Said(text, [message for message in made if "".join(message.split()) in unbroken])
