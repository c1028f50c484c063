"""Columns that hold no numbers: categories under ``mixed``, and otherwise left out with a way to use them."""

import re
from collections.abc import Sequence

from eigenlens._options import STEP_OPTIONS
from eigenlens._roles.draft import Draft, Level, doing_without, including
from eigenlens._roles.taken import ColumnRole
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_CELLS_JUDGED, _FEWEST_AS_NAMES, _MOST_CATEGORIES = 1000, 5, 1000


def settle_text_columns(table: Draft) -> tuple[int, ...]:
    """Give each of them its role, and return those whose categories are fitted."""
    schema = table.schema
    texts = [k for k in table.named.offered if schema.types[k] is None and k not in table.columns]
    categories = _categories(table, texts) if table.options.mixed else ()
    texts = [k for k in texts if k not in categories and k not in table.columns]
    table.columns |= dict.fromkeys(texts, ColumnRole("text", "text"))
    n_fitted = len(table.variables()) + len(categories)
    if not (texts or n_fitted):
        is_only_text = len(schema.names) == 1 and table.label is not None and schema.types[0] is None
        refusal = _only_text(table.names([0]), []) if is_only_text else InputError(say("roles.no_columns"))
        table.refusal = table.refusal or refusal
    if not texts or table.refusal:
        return categories
    explained = _explained(table, texts)
    words = [k for k in texts if k not in schema.non_numeric]
    asked = [k for k in texts if table.named.wanted.get(k)]
    mixed = _mixing(table, has_numbers=n_fitted > 0) if words else []
    # One column of numbers, such as an age or a counter, is no table to analyse.
    is_lone = n_fitted == 1 and not table.options.as_is
    is_described = is_lone and not table.kinds.keys().isdisjoint(table.variables())
    is_needed = bool(asked) or not n_fitted or is_described
    ratings = _ratings(table, asked if len(asked) > 1 else words, is_needed=is_needed)
    if ratings and (is_needed or is_lone):
        table.refusal = InputError(ratings.message, [*ratings.remedies, *mixed])
    elif asked:
        names = table.names(asked)
        aside = remedy(say("roles.do.supplementary", columns=names), supplementary=list(names))
        aside = excluding(names) if schema.access == "once" else aside  # which cannot be read again
        table.refusal = InputError(say("roles.text_named", columns=names), [aside, *mixed])
    elif not n_fitted and explained:
        table.refusal = InputError(say("roles.no_numbers", why=explained[0].message), explained[0].remedies)
    elif not n_fitted:
        table.refusal = _only_text(table.names(texts), mixed)
    if ratings:
        explained.append(ratings)
    told = {name for note in explained for name in note.subjects}
    if others := tuple(name for name in table.names(texts) if name not in told):
        explained.append(Note("non-numeric-column", "info", say("roles.text", columns=others), others))
    table.notes += explained
    return categories


def _mixing(table: Draft, *, has_numbers: bool) -> list[Remedy]:
    """The remedy that fits categories too, without the options that do not go with that."""
    options = table.options
    if options.mixed or table.schema.access == "once":
        return []
    steps = () if has_numbers else STEP_OPTIONS
    unset = [*options.given(("polychoric", "robust", *steps)), *["scale"] * (options.scale == "pareto")]
    return [doing_without(unset, remedy(say("roles.do.mixed"), mixed=True))]


def _only_text(names: Sequence[str], mixed: list[Remedy]) -> InputError:
    hint = say("roles.try_mixed") if mixed else ""
    return InputError(say("roles.only_text", columns=names, hint=hint), mixed)


def _categories(table: Draft, texts: Sequence[int]) -> tuple[int, ...]:
    texts = [k for k in texts if table.schema.non_numeric.get(k) != "lists"]

    def are_names(k: int) -> bool:
        cells = [text for text in table.sample.texts(k) if text]
        n = len(set(cells))
        return n > _MOST_CATEGORIES or (n >= _FEWEST_AS_NAMES and 2 * n > len(cells))

    if unique := [k for k in texts if not table.named.wanted.get(k) and are_names(k)]:
        table.columns |= dict.fromkeys(unique, ColumnRole("text", "nearly_unique"))
        names = table.names(unique)
        message = say("roles.nearly_unique", columns=names)
        table.tell("non-numeric-column", "warning", message, names, including(names))
    categories = tuple(k for k in texts if k not in unique)
    table.columns |= dict.fromkeys(categories, ColumnRole("variable", "categories"))
    return categories


def _ratings(table: Draft, columns: Sequence[int], *, is_needed: bool) -> Note | None:
    """What to say of answers in words. A scale that is not a usual one is told of only if it is needed."""
    if len(columns) < 2 or table.options.answers is not None or "answers" in table.schema.options:
        return None
    from eigenlens._roles.scales import shared_scale

    scale = shared_scale(table, columns)
    if scale is None or not (is_needed or (scale.is_usual and len(scale.answers) > 2)):
        return None
    names, changes = table.names(scale.columns), {"answers": scale.answers}
    if scale.no_answers and table.schema.origin:
        changes["na_values"] = scale.no_answers
    message = say(
        "roles.answers" if scale.is_usual else "roles.unusual_answers", columns=names, answers=scale.answers
    )
    count = remedy(say("roles.do.answers", answers=scale.answers), **changes)
    return Note("non-numeric-column", "warning", message, names, (count,))


def _explained(table: Draft, columns: Sequence[int]) -> list[Note]:
    """How to analyse the columns that hold numbers, but as categories, in lists, or among words."""
    schema, notes = table.schema, []
    held = {k: "ordered" if k in schema.orders else schema.non_numeric.get(k) for k in columns}
    for what in "ordered", "categories", "lists", "lettered":
        if names := table.names(k for k in columns if held[k] == what):
            level: Level = "warning" if what == "lettered" else "info"
            ways = {"ordered": (including(names),), "lettered": (excluding(names),)}.get(what, ())
            notes.append(Note("non-numeric-column", level, say(f"roles.{what}", columns=names), names, ways))
    # A file's reader refuses a word among numbers. In a frame, it has already made its column text.
    for k in (k for k in columns if not held[k] and schema.origin is None):
        cells = [text for text in table.sample.texts(k)[:_CELLS_JUDGED] if text]
        distinct = [text for text in dict.fromkeys(cells) if not _NUMBER.fullmatch(text)]
        if 0 < 4 * len(distinct) <= len(cells) >= 4 * sum(map(set(distinct).__contains__, cells)):
            message = say("roles.stray_words", column=schema.names[k], words=distinct[:3])
            notes.append(Note("non-numeric-column", "warning", message, (schema.names[k],)))
    return notes
