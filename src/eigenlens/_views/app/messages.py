"""Notes, refusals and findings in the shapes that ``server.js`` describes. The words are the library's."""

from collections.abc import Iterable
from typing import Any

from eigenlens._text import restate
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy
from eigenlens._views.summary.statements import Topic

Json = dict[str, Any]


def as_refusal(refusal: InputError) -> Json:
    return {"level": "refusal", "text": restate(refusal.args[0]), "remedies": _buttons(refusal.remedies)}


def as_message(note: Note) -> Json:
    return {"level": note.level, "text": restate(note.message), "remedies": _buttons(note.remedies)}


def as_topics(topics: Iterable[Topic]) -> list[Json]:
    return [
        {
            "key": topic.key,
            "title": topic.title,
            "statements": [
                {
                    "lead": each.lead,
                    "text": each.text,
                    "style": each.style,
                    "remedies": _buttons(each.remedies),
                }
                for each in topic.statements
            ],
        }
        for topic in topics
    ]


def _buttons(remedies: Iterable[Remedy]) -> list[Json]:
    return [{"label": restate(each.label), "changes": dict(each.changes)} for each in remedies]
