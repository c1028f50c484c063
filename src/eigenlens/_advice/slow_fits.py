"""The note on a long sparse fit that Numba would have shortened."""

from collections.abc import Iterator

from eigenlens._engine.choice import repays_compiling
from eigenlens._engine.compiled import compiled_loops
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted
from eigenlens._text import say
from eigenlens._text.notes import Note


def about_speed(shape: Shape, wanted: Wanted, solver: str) -> Iterator[Note]:
    if repays_compiling(shape, wanted, solver) and compiled_loops() is None:
        yield Note("could-be-faster", "info", say("speed.install_fast"))
