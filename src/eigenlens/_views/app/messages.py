"""Notes, refusals and findings in the shapes that ``server.js`` describes. The words are the library's."""

from collections.abc import Iterable, Sequence
from typing import Any

from eigenlens._text import restate
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy
from eigenlens._views.app.without_flags import without_flags
from eigenlens._views.summary.statements import Topic

Json = dict[str, Any]


def as_refusal(refusal: InputError) -> Json:
    return {"level": "refusal", **_with_buttons(refusal.args[0], refusal.remedies)}


def as_message(note: Note) -> Json:
    return {"level": note.level, **_with_buttons(note.message, note.remedies)}


def as_topics(topics: Iterable[Topic]) -> list[Json]:
    return [
        {
            "key": topic.key,
            "title": topic.title,
            "statements": [
                {"lead": each.lead, "style": each.style, **_with_buttons(each.text, each.remedies)}
                for each in topic.statements
            ],
        }
        for topic in topics
    ]


def _with_buttons(text: str, remedies: Sequence[Remedy]) -> Json:
    return {
        "text": without_flags(text, remedies),
        "remedies": [{"label": restate(each.label), "changes": dict(each.changes)} for each in remedies],
    }
