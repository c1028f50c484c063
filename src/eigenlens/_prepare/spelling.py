"""``prepare=`` as people write it, both ways: from words to steps, and from steps to a remedy."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np

from eigenlens._options import STEP_OPTIONS, Options, as_list
from eigenlens._prepare.step import Step
from eigenlens._prepare.steps import OFFERED
from eigenlens._text import say
from eigenlens._text.arguments import option_name, without
from eigenlens._text.errors import InputError
from eigenlens._text.hints import suggestion
from eigenlens._text.remedies import Remedy, remedy

_BY_NAME = {step.name: step for step in OFFERED}


def steps_asked_for(options: Options) -> Sequence[Step] | None:
    """``None`` if ``prepare`` says nothing, so that the options for single steps hold."""
    if options.prepare is None or not (words := _words(options.prepare)):
        return None
    steps = [parsed(word) for word in words]
    if others := _single_steps(options):
        # Logarithms follow the steps that divide by a row's size, and precede those that change signs.
        singles = {name: _as_words(name, getattr(options, name)) for name in others}
        dividing = [*takewhile(lambda word: word.partition(":")[0] in ("total", "size-factors"), words)]
        ordered = [*singles.pop("per", ()), *dividing]
        ordered += [word for each in singles.values() for word in each if word not in words]
        ordered += words[len(dividing) :]
        names, given = [*map(option_name, others)], options.given(STEP_OPTIONS)
        message = say("prepare.order_unclear", options=names, python=str(ordered), command=",".join(ordered))
        ways = dict.fromkeys([tuple(ordered), tuple(words)])
        raise InputError(message, [preparing_with(each, given) for each in ways])
    return steps


def preparing_with(words: Sequence[str], given: Iterable[str], leaving_out: Sequence[str] = ()) -> Remedy:
    """The remedy that makes these the whole recipe, in place of the ``STEP_OPTIONS`` that were ``given``."""
    changes = {"unset": list(given), "prepare": list(words), "exclude_rows": list(leaving_out)}
    key = "prepare.use_steps_without" if leaving_out else "prepare.use_steps"
    label = say(key, steps=" → ".join(words), n=len(leaving_out))
    return remedy(label, **{name: value for name, value in changes.items() if value})


def _single_steps(options: Options) -> list[str]:
    given = options.given(("per", "log", "log1p"))
    return [name for name, value in given.items() if value is not False and as_list(value)]


def _as_words(option: str, columns: object) -> list[str]:
    names = as_list(columns)
    if any(isinstance(name, bool | np.bool_) or name == "*" for name in names):
        return [option]
    return [f"{option}:{name}" for name in names]


def _words(given: object) -> list[str]:
    """Each step's name in its usual spelling. What follows the colon may be a column's name, so it stays."""
    words = []
    for piece in re.split("[,、，]", ",".join(map(str, as_list(given)))):
        name, *argument = (part.strip() for part in re.split("[:：]", piece, maxsplit=1))
        words.append(":".join([unicodedata.normalize("NFKC", name).lower().replace("_", "-"), *argument]))
    return [word for word in words if word]


def parsed(word: str) -> Step:
    name, colon, argument = word.partition(":")
    if (kind := _BY_NAME.get(name)) is None:
        # The names are so short that two swapped letters leave little for the usual comparison.
        swapped = [known for known in _BY_NAME if sorted(known) == sorted(name)]
        hint = suggestion(swapped[0] if swapped else name, list(_BY_NAME))
        if hint.key != "common.did_you_mean":
            hint = say("prepare.all_steps", names=", ".join(_BY_NAME))
        raise InputError(say("prepare.unknown_step", step=word, hint=hint), [without("prepare")])
    return kind.parse(argument if colon else None)
