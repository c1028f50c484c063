"""The recipe: what is done to the stored cells, step by step, before they are centred and scaled."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, Matrix, complete_rows, dense, is_sparse, row_range, spans
from eigenlens._options import STEP_OPTIONS, Options
from eigenlens._prepare.learning import FittedRows
from eigenlens._prepare.spelling import preparing_with
from eigenlens._prepare.step import Block, Step
from eigenlens._prepare.steps import OFFERED, STORED
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._prepare.steps.cellwise import Log, Log1p
from eigenlens._prepare.steps.per import Per
from eigenlens._rows.columns import Finder
from eigenlens._rows.preparing import Beside, OnFault, Positions, blanked
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy

_DROPPING = Options(missing="drop")


@dataclass(frozen=True)
class Recipe:
    """The steps that a model repeats on new rows. It is false if there are none.

    Only a recipe with steps knows its ``inputs`` and ``outputs``. The divisors, which come after the steps,
    are in ``Centring``.
    """

    inputs: tuple[str, ...] = ()
    """The names of the columns of numbers that go in."""
    steps: tuple[Step, ...] = ()
    asked: tuple[Step, ...] = field(default=(), compare=False)
    """All the steps that were asked for, while the later ones have yet to learn. They are not stored."""
    given_by: tuple[str, ...] = field(default=(), compare=False)
    """The options that asked for them."""

    @classmethod
    def learned(cls, source: Source, steps: Sequence[Step], options: Options = _DROPPING) -> Source:
        """``source`` with these steps in place of any that it had, each taught by the rows that it fits."""
        schema, source = source.reader.schema, source.as_typed()
        recipe, find = (
            cls(tuple(source.names), (), tuple(steps), tuple(options.given(STEP_OPTIONS))),
            Finder(schema),
        )
        for step in steps:
            if step.learns and schema.access == "once":
                raise InputError(say("prepare.cannot_learn_once", step=step.name))
            recipe = replace(recipe, steps=(*recipe.steps, step.learned(FittedRows(source, options.missing))))
            beside = Beside(*(tuple(find.one(name, "columns") for name in names) for names in recipe.beside))
            source = source.changed(recipe=recipe, beside=beside)
        return source

    @classmethod
    def of_logarithms(
        cls, inputs: Sequence[object], per: str | None, log: Sequence[int], log1p: Sequence[int]
    ) -> Self:
        """From the options of these names, with the columns as positions among ``inputs``."""
        steps: list[Step] = [] if per is None else [Per(per)]
        for kind, columns in (Log, log), (Log1p, log1p):
            if len(columns):
                steps.append(kind(None if len(columns) == len(inputs) else tuple(sorted(columns))))
        return cls(tuple(map(str, inputs)), tuple(steps)) if steps else cls()

    def __bool__(self) -> bool:
        return bool(self.steps)

    # What goes in and what comes out.

    @cached_property
    def beside(self) -> Beside:
        """The names of the other columns that the steps read."""
        return Beside(*(tuple(name for step in self.steps for name in step.beside[i]) for i in (0, 1)))

    @property
    def outputs(self) -> Sequence[str]:
        """The names of the analysed variables."""
        return self._names[-1]

    @cached_property
    def origins(self) -> Sequence[int]:
        """For each output, the column that it comes from, counting ``inputs`` and then ``beside.texts``."""
        origins: Sequence[int] = range(len(self.inputs))
        for step in self.steps:
            origins = step.origins(origins, len(self.inputs))
        return origins

    @cached_property
    def _names(self) -> list[Sequence[str]]:
        """Those of the variables before each step, and after the last."""
        names: list[Sequence[str]] = [self.inputs]
        for step in self.steps:
            names.append(step.outputs(names[-1]))
        return names

    def columns_behind(self, names: Sequence[str]) -> list[str]:
        """For each of these variables, the column that a user would name: ``sex`` for ``sex=male``."""
        categories = categories_of(self)
        return [categories[name].column if name in categories else name for name in names]

    def stages(self) -> Iterator[tuple[Step, Sequence[str]]]:
        """Each step, with the names of the variables that it is given."""
        return zip(self.steps, self._names, strict=False)

    # What it is like.

    @property
    def keeps_sparse(self) -> bool:
        return all(step.keeps_sparse for step in self.steps)

    @property
    def reads_whole_rows(self) -> bool:
        """Whether one gap blanks its whole row, which leaves nothing to impute from or to pair."""
        return any(step.reads_whole_rows for step in self.steps)

    @property
    def learns(self) -> bool:
        """Whether the steps depend on the rows that were fitted."""
        return any(step.learns for step in self.steps)

    @property
    def takes_zeros(self) -> bool:
        return all(step.takes_zeros for step in self.steps)

    @cached_property
    def unchanged(self) -> list[int]:
        """The positions among the ``outputs`` of the columns of numbers that no step changes."""
        inputs = () if self.reads_whole_rows else set(self.inputs)
        return [k for k, name in enumerate(self.outputs) if name in inputs and not self.formula(name, "")]

    def reshapes(self, name: str) -> bool:
        """Whether more is done to this variable than a division by another column."""
        return self.formula(name, "", lambda cell, _: cell) != ""

    def is_like(self, other: "Recipe", shared: Collection[str]) -> bool:
        """Whether the same was asked for these variables, whatever each learned: enough to compare fits."""
        ours, theirs = (
            [intent for step, names in recipe.stages() if (intent := step.intent(names, shared))]
            for recipe in (self, other)
        )
        return ours == theirs

    def is_same(self, other: "Recipe") -> bool:
        """Whether both turn a row into the same numbers, name for name: what merging fits needs."""
        ours, theirs = ([step.effect(names) for step, names in each.stages()] for each in (self, other))
        return ours == theirs

    # Forwards and backwards.

    def apply(
        self, x: Matrix, numbers: Floats, texts: Sequence[NDArray[Any]], on_fault: OnFault
    ) -> tuple[Matrix, Positions]:
        """A prepared copy of these rows, and which are blank because a step could not take them.

        ``numbers`` and ``texts`` are their cells in the columns ``beside``.
        """
        block = Block(_float_copy(x), self.inputs, numbers, texts, on_fault)
        gaps_seen = False
        with np.errstate(all="ignore"):
            for step, block.names in self.stages():
                if step.reads_whole_rows and not gaps_seen:
                    block.blank.append(np.flatnonzero(~complete_rows(block.x)))
                    gaps_seen = True
                block.x = block.x if step.keeps_sparse else dense(block.x)
                step.apply(block)
        blank = np.unique(np.concatenate(block.blank)) if block.blank else np.empty(0, np.intp)
        return blanked(block.x, blank), blank

    def undo(self, x: Floats) -> Floats:
        """In place, the steps back to the last that cannot be undone. The columns stay the ``outputs``."""
        with np.errstate(over="ignore"):
            for step, names in reversed(list(self.stages())):
                if not step.can_be_undone:
                    break
                step.undo(x[:, : len(names)])
        return x

    def pulled_back(self, matrix: Floats) -> Floats:
        """W such that x W = (x prepared) ``matrix`` for raw rows x. Refused if a step is not linear."""
        if not self.steps:
            return matrix
        if curved := [step.name for step in self.steps if not step.is_linear]:
            raise InputError(say("prepare.not_linear", steps=curved))
        from scipy.sparse import csr_array, identity

        units, none = csr_array(identity(len(self.inputs))), np.empty((0, 0))
        blocks = (
            self.apply(units[span], none, (), lambda *_: None)[0] for span in spans(units.shape[0], 512)
        )
        return np.vstack([block @ matrix for block in blocks])

    def alternatives(self, source: Source) -> list[Remedy]:
        """For a refusal: the same recipe with steps that allow zeros, if all these rows can take that."""
        rows = FittedRows(source.as_typed(), "drop")
        steps = [step.allowing_zeros(rows) for step in self.asked if type(step) in OFFERED]
        if not all(step.is_spelled_in_full for step in steps):
            return []
        with suppress(InputError):
            if steps != list(self.asked[: len(steps)]) and not Recipe.learned(source, steps).unfit_rows():
                return [preparing_with([step.spelling for step in steps], self.given_by)]
        return []

    # In words.

    def sentences(self) -> list[str]:
        """One for each step, in order."""
        return [step.sentence(names) for step, names in self.stages()]

    def spellings(self) -> list[str]:
        """The steps in short, such as ``["total:10000", "log1p"]``."""
        return [step.spelling for step in self.steps]

    def formula(self, name: str, cell: str, quotient: Callable[[str, str], str] = "{} / {}".format) -> str:
        """What is done to ``cell`` of the output ``name``, as in ln(sales / staff) or snv(1100nm).

        ``quotient`` is given the numerator and the name of the column that divides it.
        """
        for (step, _), places in zip(self.stages(), self._places, strict=True):
            if name in places:
                cell = step.formula(places[name], cell, quotient)
        return cell

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{name: k for k, name in enumerate(names)} for _, names in self.stages()]

    # As plain data.

    def as_data(self) -> dict[str, Any]:
        """Dicts, lists, text and finite numbers, which JSON carries bit for bit."""
        steps = [
            {"step": step.name, **{each.name: _as(list, getattr(step, each.name)) for each in fields(step)}}
            for step in self.steps
        ]
        return {"inputs": list(self.inputs), "steps": steps}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """The reverse of ``as_data``. Anything else raises ``ValueError``."""
        try:
            stored = [{key: _as(tuple, value) for key, value in step.items()} for step in data["steps"]]
            recipe = cls(tuple(data["inputs"]), tuple(STORED[each.pop("step")](**each) for each in stored))
            # A trial on one row shows whether the steps and the names fit together.
            numbers, texts = (
                np.ones((1, len(recipe.beside.numbers))),
                [np.array([None])] * len(recipe.beside.texts),
            )
            row, _ = recipe.apply(np.ones((1, len(recipe.inputs))), numbers, texts, lambda *_: None)
            if row.shape[1] != len(recipe.outputs) or not all(type(name) is str for name in recipe.outputs):
                raise TypeError
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError("recipe") from error
        return recipe


def _as(kind: type, value: Any) -> Any:
    """``value`` with every list or tuple in it made one of this kind."""
    return kind(_as(kind, item) for item in value) if isinstance(value, list | tuple) else value


def _float_copy(x: Matrix) -> Matrix:
    """A sparse copy shares its indices, which no step changes in place."""
    if not is_sparse(x):
        return x.astype(float)
    copy = row_range(x, slice(0, x.shape[0]))
    copy.data = copy.data.astype(float)
    return copy
