"""The former name of ``Recipe``, until its last user has changed."""

from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps.cellwise import Log, Log1p
from eigenlens._prepare.steps.per import Per


def Preparation(per=None, log=(), log1p=()):  # type: ignore
    steps = [Per(per)] * (per is not None) + [Log(log)] * bool(log) + [Log1p(log1p)] * bool(log1p)
    return Recipe((), tuple(steps))
