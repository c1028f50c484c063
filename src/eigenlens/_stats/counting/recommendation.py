"""From what the rules count to one number of components, with the rules that decided it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from eigenlens._engine.matrices import Floats
from eigenlens._stats.counting.sequential import Step
from eigenlens._text import say
from eigenlens._text.phrases import joined

NEGLIGIBLE_SHARE = 0.0005
"""A smaller share prints as 0.0 %. A yield curve's slope, at about 0.2 %, is well above it."""
_NEARLY_SUBSTANTIAL, _SUBSTANTIAL, _CLEARLY_SUBSTANTIAL = 1.4, 1.5, 1.6
"""Of ``Step.strength``. With enough rows, NEST also passes the weaker misfit of any real questionnaire."""
_PLENTIFUL = 10
"""With this many rows for each variable, the rows are plentiful."""
_TESTS = ("parallel", "nest", "map", "cross-validation")
"""The rules that take part in the recommendation. The others are only shown."""


@dataclass(frozen=True, eq=False)
class Recommendation:
    recommended: int
    decided_by: tuple[str, ...]
    """``("parallel",)``; or ``"nest"`` with those of ``"map"`` and ``"cross-validation"`` that bear it out;
    or ``("share",)`` where the rules found more components, of negligible share. Empty for one variable."""
    runner_up: int | None
    """The other count, in a close call."""


def worth_keeping(shares: Floats, p: int) -> int:
    """How many components are not negligible. Among thousands of variables, one above the mean never is."""
    return int((shares >= min(NEGLIGIBLE_SHARE, 1 / p)).sum())


def recommend(
    parallel: int,
    steps: Sequence[Step],
    others: Mapping[str, int | None],
    most: int,
    *,
    p: int,
    n: float,
    mixed_units: bool,
) -> Recommendation:
    """Parallel analysis, and then each further component that the sequential test finds and that matters.

    A component matters if MAP and cross-validation, the ``others``, both find it. A substantial one needs
    less support: neither of them if rows are plentiful or it directly follows those of parallel analysis,
    and else one, unless there are fewer rows than variables. In ``mixed_units`` it always needs both, since
    the test is about correlations, and the components are then about the units.
    """

    def backers(number: int) -> tuple[str, ...]:
        return tuple(rule for rule, count in others.items() if (count or 0) >= number)

    def matters(number: int, least: float) -> bool:
        needed = 2 if mixed_units or n < p else 1
        if parallel and not mixed_units and (number == parallel + 1 or n >= _PLENTIFUL * p):
            needed = 0
        return len(backers(number)) >= (needed if steps[number - 1].strength >= least else 2)

    if p == 1:
        return Recommendation(1, (), None)
    count = parallel
    while count < len(steps) and steps[count].passed and matters(count + 1, _SUBSTANTIAL):
        count += 1
    if count > most or (parallel < count == most and len(backers(most + 1)) == 2):
        return Recommendation(most, ("share",), None)
    runner_up = None
    if count < min(len(steps), most) and steps[count].level and matters(count + 1, _NEARLY_SUBSTANTIAL):
        runner_up = count + 1
    elif 0 < count <= len(steps) and len(backers(count)) < 2:
        narrowly = count > parallel and not matters(count, _CLEARLY_SUBSTANTIAL)
        runner_up = count - 1 if narrowly or steps[count - 1].level < 0.99 else None
    return Recommendation(count, ("nest", *backers(count)) if count > parallel else ("parallel",), runner_up)


def evidence_in_words(
    found: Recommendation, counts: Mapping[str, int | None], about_units: str = ""
) -> Iterator[str]:
    """What speaks for the count, a sentence at a time. Every number in it is one of ``counts``.

    ``about_units`` says how the units bear on the counts, if they do.
    """
    k, (rule, *backers) = found.recommended, found.decided_by or ("",)
    known = {each: count for each in _TESTS if (count := counts[each]) is not None}

    def views(rules: Iterable[str]) -> list[str]:
        return [say("stats.view", rule=say(f"stats.rule.{each}"), k=known[each]) for each in rules]

    fewer, more = [each for each in known if known[each] < k], [each for each in known if known[each] > k]
    if not rule:
        yield say("stats.one_variable")
    elif rule == "share":
        yield say("stats.negligible", views=views(more), pc=k + 1, share=NEGLIGIBLE_SHARE)
    elif rule == "nest":
        yield say("stats.found_by_nest", parallel=known["parallel"], nest=known["nest"])
        yield say("stats.borne_out", pc=k, views=views(backers)) if backers else say("stats.strong", pc=k)
        if known["nest"] > k:
            against = [each for each in ("map", "cross-validation") if each in known and each not in more]
            key = "stats.not_borne_out" if against else "stats.too_weak"
            yield say(key, pc=k + 1, rules=_named(against), n=len(against))
    else:
        yield say(f"stats.beyond_chance.{'none' if k == 0 else 'one' if k == 1 else 'several'}", k=k)
        if not k and about_units:
            yield about_units
        elif not (k or more):
            yield say("stats.little_in_common")
        if fewer:
            yield say("stats.stricter", views=views(fewer))
        if more:
            yield say("stats.more_generous", views=views(more))
        if k and more and found.runner_up != k + 1:
            yield say("stats.see_the_next")
        if len(known) == len(_TESTS) and not (fewer or more):
            yield say("stats.others_agree" if k else "stats.others_find_none")
    if (other := found.runner_up) is not None:
        side = "fewer" if other < k else "weak" if "nest" in more else "more"
        yield say(f"stats.close_call_{side}", pc=max(other, k))
    if k and about_units:
        yield about_units


def method_in_words(found: Recommendation) -> str:
    """Which rules decided, for a paper's methods."""
    if not found.decided_by:
        return say("stats.one_variable")
    rule, *backers = found.decided_by
    supported = say("stats.decided.supported", rules=_named(backers)) if backers else ""
    return joined(say(f"stats.decided.{rule}", share=NEGLIGIBLE_SHARE), supported)


def _named(rules: Sequence[str]) -> str:
    """MAP, cross-validation, or both."""
    return say(f"stats.rule.{rules[0]}" if len(rules) == 1 else "stats.map_and_cv")
